import { expect, test } from "vitest";
import { keyPair, namesOf, pairTable, writeKeyPair } from "./comparison";

test("a key names one column where both sides call it the same", () => {
  expect([writeKeyPair(["Id", "Id"]), writeKeyPair(["Id", "Ref"])]).toEqual(["Id", "Id=Ref"]);
  expect([keyPair("Id"), keyPair("Id=Ref")]).toEqual([
    ["Id", "Id"],
    ["Id", "Ref"],
  ]);
});

test("datasets of one name are told apart by their entities", () => {
  const names = namesOf({ name: "risk", entity: "March" }, { name: "risk", entity: "April" });
  expect(names).toEqual(["risk (March)", "risk (April)"]);
});

test("the key and the columns that differ come first, and a search shows the spelling that it found", () => {
  const cells = [
    { column: "Day", left: "2025-03-04", right: "04/03/2025", differs: false },
    { column: "Qty", left: "1", right: null, differs: true },
    { column: "Id", left: "A", right: "A", differs: false },
  ];
  const commonColumns = cells.map(({ column, differs }) => {
    const side = { name: column, potentialMatches: [] };
    return { left: side, right: side, byContent: false, differingCount: Number(differs) };
  });
  const page = {
    totalCount: 1,
    nodes: [{ leftRow: 1, rightRow: 7, cells }],
    csv: null,
    xlsx: null,
    parquet: null,
  };
  const table = pairTable(page, { key: ["Id"], commonColumns }, ["a", "b"], "04/03");
  expect(table.rows[0]?.cells).toEqual([
    { value: "A" },
    { value: "1", other: null, warning: "Differs: a has 1, and b has no value" },
    { value: "04/03/2025" },
    { value: "1" },
    { value: "7" },
  ]);
});
