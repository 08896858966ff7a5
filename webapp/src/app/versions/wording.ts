// How the pages say what differs between two versions.

import type { DifferenceFragment, Overlap } from "../api/generated";
import type { Table } from "../grid/table";
import { count, number } from "../ui/format";
import { TYPE_NAMES } from "../ui/words";

export const OVERLAPS: Record<Overlap, string> = {
  IDENTICAL: "Identical",
  DISJOINT: "Disjoint",
  PARTIAL: "Partly the same",
};

export function rowsInWords(delta: DifferenceFragment): string {
  const { overlap, commonRows, changedRows, changedCells, addedRows, removedRows } = delta;
  if (overlap === "IDENTICAL") return `The same ${count(commonRows, "row")}`;
  if (overlap === "DISJOINT")
    return `${count(addedRows, "new row")}, and none of the earlier ${number(removedRows)}`;
  const changed = changedRows > 0 ? `, ${number(changedRows)} changed (${count(changedCells, "cell")})` : "";
  return [
    `${count(commonRows, "row")} in common${changed}`,
    ...(addedRows > 0 ? [`${number(addedRows)}\u00a0added`] : []),
    ...(removedRows > 0 ? [`${number(removedRows)}\u00a0removed`] : []),
  ].join(" · ");
}

/** Each kind of change to the columns, with the columns that it concerns. */
export function columnChanges(delta: DifferenceFragment): { label: string; items: string[] }[] {
  const kinds = {
    added: delta.addedColumns,
    removed: delta.removedColumns,
    renamed: delta.renamedColumns.map(({ from, to }) => `${from} → ${to}`),
    retyped: delta.retypedColumns.map((of) => `${of.column} (${TYPE_NAMES[of.from]} → ${TYPE_NAMES[of.to]})`),
  };
  const changes = Object.entries(kinds)
    .filter(([, items]) => items.length > 0)
    .map(([verb, items]) => ({ label: `${count(items.length, "column")} ${verb}:`, items }));
  return delta.isReordered ? [...changes, { label: "Columns reordered", items: [] }] : changes;
}

/** The server's table of changed cells, with the key first and headings for a person. */
export function changedCellTable(table: Table, from: number, to: number): Table {
  const key = table.columns.slice(2, -3).map((column) => ({ ...column, isKey: true, isNumeric: false }));
  const [before, after] = table.columns.slice(-2);
  const isNumeric = before?.isNumeric && after?.isNumeric;
  return {
    ...table,
    columns: [
      ...key,
      { name: "Column" },
      ...[from, to].map((version) => ({ name: `In version ${version}`, isNumeric })),
      ...[from, to].map((version) => ({ name: `Row in version ${version}`, isNumeric: true })),
    ],
    rows: table.rows.map(({ id, cells }) => ({ id, cells: [...cells.slice(2), ...cells.slice(0, 2)] })),
  };
}
