import { expect, test } from "vitest";
import { reportTable } from "./report-table";

function sides(source: string | null, target: string | null, note = ""): (string | null)[] | undefined {
  const line = { item: "t", group: "", subject: "", difference: null, threshold: null, isViolation: true };
  const { rows } = reportTable({ nodes: [{ ...line, source, target, note }], totalCount: 1 }, "COUNT");
  return rows[0]?.cells.slice(2, 4).map(({ value, standIn }) => (standIn ? `(${standIn})` : value));
}

test("NULL, empty text and text that spells NULL are shown apart", () => {
  expect(sides(null, "")).toEqual(["(NULL)", "(empty text)"]);
  expect(sides("NULL", "0")).toEqual(["NULL", "0"]);
});

test("a side that lacks the row is not said to be NULL", () => {
  expect(sides("5", null, "Only in the source")).toEqual(["5", "(missing)"]);
  expect(sides(null, null, "Only in the target")).toEqual(["(missing)", null]);
  expect(sides(null, null, "Repeats in the target")).toEqual([null, null]);
});
