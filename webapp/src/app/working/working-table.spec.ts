import { expect, test } from "vitest";
import { type Change, type Working, workingTable } from "./working-table";

const working = {
  entity: { version: 5 },
  columns: { nodes: [{ id: "Old name", name: "Name", type: "STRING", isKey: false }] },
  workingRows: {
    totalCount: 2,
    columns: ["Name"],
    nodes: ["Ash", "Elm"].map((name, row) => ({
      id: `1-${row + 1}`,
      values: [name],
      insertedBy: null,
      corrections: [],
    })),
  },
} as unknown as Working;

const set = (value: string, outcome: Partial<Change> = {}): Change => ({
  title: "",
  change: { setCell: { row: "1-1", column: "Old name", value } },
  ...outcome,
});
const first = (...changes: Change[]) => workingTable(working, changes).rows[0]?.cells[0];

test("a change lies over the rows until they are of its version, and the last one counts", () => {
  expect(first(set("Aspen"), set("Alder"))).toMatchObject({ value: "Alder", state: "saving" });
  expect(first(set("Aspen", { version: 6 }))?.value).toBe("Aspen");
  expect(first(set("Aspen", { version: 5 }))).toEqual({ value: "Ash" });
});

test("a refused value stays in its cell, and a row whose deletion is refused comes back", () => {
  expect(first(set("x", { refusal: "No" }))).toMatchObject({ value: "x", state: "refused" });
  const deletion = { title: "", change: { deleteRow: "1-1" } };
  expect(workingTable(working, [deletion])).toMatchObject({ totalCount: 1, rows: [{ id: "1-2" }] });
  expect(first({ ...deletion, refusal: "No" })?.value).toBe("Ash");
});
