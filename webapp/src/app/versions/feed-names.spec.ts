import { expect, test } from "vitest";
import { lacksColumns, namesakes } from "./feed-names";

const datasets = ["trades_2025-03", "trades_2025-02", "risk", "2021-10-06"].map((name) => ({
  name,
  fileName: `${name}.csv`,
}));
const found = (fileName: string) => namesakes(fileName, datasets).map(({ name }) => name);

test("dates, numbers, months and passing words do not make another feed's name", () => {
  expect(["Risk April FINAL (2).xlsx", "riskNext_v3.csv", "2025-07-24.csv"].map(found)).toEqual([
    ["risk"],
    ["risk"],
    ["2021-10-06"],
  ]);
  expect(["risk_limits.csv", "ledger.csv"].flatMap(found)).toEqual([]);
});

test("the same name comes first, and then the latest dataset", () => {
  expect(found("trades_2025-03.csv")).toEqual(["trades_2025-03", "trades_2025-02"]);
  expect(found("trades_2025-04.csv")).toEqual(["trades_2025-02", "trades_2025-03"]);
});

test("only a text file that names few of the columns speaks against a dataset", () => {
  const columns = ["Ticker", "Sector", "Price"];
  expect(["TICKER;Size", "Code,Size", "PK\0\0"].map((start) => lacksColumns(start, columns))).toEqual([
    false,
    true,
    false,
  ]);
  expect(lacksColumns("A1|7", ["#1", "#2"])).toBe(false);
});
