// What the grid shows of a dataset: the server's rows, with the changes that it has not answered yet laid over them.

import type { RowChange, WorkingRowsQuery } from "../api/generated";
import { byWhom, correctionInWords } from "../edits/wording";
import { looksNumeric, type Table, type TableCell } from "../grid/table";
import { TYPE_NAMES } from "../ui/words";

export type Working = NonNullable<WorkingRowsQuery["dataset"]>;

export interface Change {
  readonly change: RowChange;
  /** What it does, for the message if it is refused. */
  readonly title: string;
  /** The version of the master that has it, once there is one. */
  readonly version?: number;
  readonly refusal?: string;
}

export function workingTable(
  { entity, columns, workingRows: page }: Working,
  changes: readonly Change[],
): Table {
  const unseen = changes.filter(({ version = Infinity }) => version > entity.version);
  const deleted = new Set(unseen.map(({ change, refusal }) => (refusal ? undefined : change.deleteRow)));
  const kept = page.nodes.filter(({ id }) => !deleted.has(id));
  return {
    columns: page.columns.map((name, position) => {
      const { type = "STRING", isKey = false } = columns.nodes[position] ?? {};
      const isNumeric = !isKey && looksNumeric(page.nodes.map(({ values }) => values[position]));
      return { name, isKey, isNumeric: isNumeric || (type === "NUMERIC" && !isKey), note: TYPE_NAMES[type] };
    }),
    rows: kept.map(({ id, values, insertedBy, corrections }) => {
      const typed = new Map(
        unseen.filter((of) => of.change.setCell?.row === id).map((of) => [of.change.setCell?.column, of]),
      );
      const corrected = new Map(corrections.map((of) => [of.column, correctionInWords(of)]));
      const made = insertedBy?.made;
      const inserted = made && `The source lacks this row. Inserted ${byWhom(made)}`;
      const cells = values.map((value, position): TableCell => {
        const column = columns.nodes[position]?.id ?? "";
        const own = typed.get(column);
        if (!own) return { value, edit: inserted ?? corrected.get(column) };
        const edit = own.refusal ? `Not saved. ${own.refusal}` : "Saving…";
        return { value: own.change.setCell?.value || null, edit, state: own.refusal ? "refused" : "saving" };
      });
      return { id, cells, isInserted: insertedBy !== null };
    }),
    totalCount: page.totalCount - (page.nodes.length - kept.length),
    exports: page,
  };
}

/** What a person calls a row: its key, or its number where there is none. */
export function rowName({ columns, workingRows }: Working, id: string): string {
  const row = workingRows.nodes.find((row) => row.id === id);
  const key = row?.values.filter((value, position) => value !== null && columns.nodes[position]?.isKey);
  return key?.join(" · ") || `row ${row?.number}`;
}
