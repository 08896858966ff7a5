// What a grid shows: one page of a table.

import type { RowPageFragment, Sort } from "../api/generated";

export interface Table {
  readonly columns: readonly TableColumn[];
  readonly rows: readonly TableRow[];
  readonly totalCount: number;
  /** Paths that download all of it. */
  readonly exports?: { csv: string | null; xlsx: string | null; parquet: string | null };
}

export interface TableColumn {
  readonly name: string;
  /** Its heading, where that is not the name by which it is sorted. */
  readonly label?: string;
  /** Starts a group of columns, and stands above their headings. */
  readonly group?: string;
  readonly isNumeric?: boolean;
  readonly isKey?: boolean;
  readonly isDerived?: boolean;
  /** Whether its cells are sentences, which go on to another line. */
  readonly wraps?: boolean;
  /** Leaves it out of a sortable grid's choices. */
  readonly isUnsortable?: boolean;
  /** Shown when the pointer rests on the heading. */
  readonly note?: string;
}

export interface TableRow {
  readonly id: string;
  readonly cells: readonly TableCell[];
  /** Marks the row as one that an edit inserted. */
  readonly isInserted?: boolean;
}

export interface TableCell {
  readonly value: string | null;
  /** Said in place of a value, and set apart from any value, such as "NULL". */
  readonly standIn?: string;
  /** Marks the cell as one to look at, and says why. */
  readonly warning?: string;
  /** Marks the cell as edited, and says what it was and who changed it. Names may stand in backticks. */
  readonly edit?: string;
  /** Whether the value is one that was typed, and that the server has yet to take or has refused. */
  readonly state?: "saving" | "refused";
  /** A second value, shown under the first. Null is an empty one. */
  readonly other?: string | null;
  /** Draws a bar after the value, filled from 0 to 1. */
  readonly share?: number;
  /** Sets the value off as good news. */
  readonly isGood?: boolean;
}

/** A column, with the way to get its cell from an item of a list. */
export interface Field<Item> extends TableColumn {
  readonly cell: (item: Item) => string | TableCell;
}

/** The table of one page of any list. */
export function listTable<Item>(
  page: { readonly nodes: readonly Item[]; readonly totalCount: number },
  idOf: (item: Item) => string,
  fields: readonly Field<NoInfer<Item>>[],
): Table {
  return {
    columns: fields,
    rows: page.nodes.map((item) => ({
      id: idOf(item),
      cells: fields
        .map(({ cell }) => cell(item))
        .map((cell) => (typeof cell === "string" ? { value: cell } : cell)),
    })),
    totalCount: page.totalCount,
  };
}

/** Whether values whose type is not known should be aligned as numbers. Codes such as 007 should not. */
export function looksNumeric(values: readonly (string | null | undefined)[]): boolean {
  const present = values.filter((value) => value !== null && value !== undefined);
  return present.length > 0 && present.every((value) => /^[-+(]?(?!0\d)\d[\d.,]*\)?$/.test(value));
}

/** The table of any list of rows that was asked for with the fragment RowPage. */
export function rowTable(page: RowPageFragment): Table {
  return {
    columns: page.columns.map((name, position) => ({
      name,
      isNumeric: looksNumeric(page.nodes.map((row) => row.values[position])),
    })),
    rows: page.nodes.map((row) => ({
      id: String(row.number),
      cells: row.values.map((value) => ({ value })),
    })),
    totalCount: page.totalCount,
    exports: page,
  };
}

/** A click sorts a column up, then down, then not at all. With `isAdded`, the other columns' sorts stay. */
export function nextSort(sort: readonly Sort[], attribute: string, isAdded: boolean): Sort[] {
  const kept = sort.filter((level) => isAdded || level.attribute === attribute);
  const position = kept.findIndex((level) => level.attribute === attribute);
  if (position < 0) return [...kept, { attribute, descending: false }];
  if (kept[position]?.descending) return kept.toSpliced(position, 1);
  return kept.with(position, { attribute, descending: true });
}

/** A longer value may be cut short, so the pointer shows all of it. */
const SHORT_VALUE = 40;

/** What a cell says when the pointer rests on it, and to a screen reader. */
export function cellNotes({ value, warning, edit }: TableCell): { title?: string; description?: string } {
  const description = edit?.replaceAll("`", "");
  const notes = [warning, description].filter(Boolean).join("\n");
  return { description, title: notes || (value && value.length > SHORT_VALUE ? value : undefined) };
}
