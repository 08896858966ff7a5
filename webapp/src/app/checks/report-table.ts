// A report's lines, as the grid shows them.

import type { CheckKind, ListedLineFragment as Line } from "../api/generated";
import { type Field, listTable, looksNumeric, type Table, type TableCell } from "../grid/table";

/** NULL and empty text are different values, and may be the very thing that differs. */
export const valueCell = (value: string | null): TableCell =>
  value ? { value } : { value: null, standIn: value === null ? "NULL" : "empty text" };

/** A line about a whole group or column has no values, which is not to say that they are NULL. */
export function sideCell(line: Line, side: "source" | "target"): TableCell {
  if (line[side] !== null || !/^(Only|Repeats) in the /.test(line.note)) return valueCell(line[side]);
  const isMissing = line.note.startsWith("Only") && !line.note.endsWith(side);
  return { value: null, standIn: isMissing ? "missing" : undefined };
}

export function reportTable(page: { nodes: Line[]; totalCount: number }, kind: CheckKind): Table {
  const isNumeric = looksNumeric(page.nodes.flatMap(({ source, target }) => [source, target]));
  const isCustom = kind === "CUSTOM";
  const fields: (Field<Line> | false)[] = [
    {
      name: "Result",
      cell: ({ isViolation }) =>
        isViolation ? { value: "Violation", warning: "Fails the run" } : { value: "OK", isGood: true },
    },
    { name: isCustom ? "Query" : "Table", cell: ({ item }) => item },
    (isCustom || kind === "SAMPLE") && { name: isCustom ? "Group" : "Key", cell: ({ group }) => group },
    kind !== "COUNT" && { name: isCustom ? "Metric" : "Column", cell: ({ subject }) => subject },
    { name: "Source", isNumeric, cell: (line) => sideCell(line, "source") },
    { name: "Target", isNumeric, cell: (line) => sideCell(line, "target") },
    kind !== "SCHEMA" && {
      name: "Difference",
      note: "The target's number less the source's",
      isNumeric: true,
      cell: ({ difference }) => ({ value: difference }),
    },
    kind !== "SCHEMA" && { name: "Threshold", isNumeric: true, cell: (line) => ({ value: line.threshold }) },
    kind !== "COUNT" && { name: "Note", cell: ({ note }) => note },
  ];
  return listTable(
    page,
    ({ item, group, subject }) => JSON.stringify([item, group, subject]),
    fields.filter((field) => field !== false),
  );
}
