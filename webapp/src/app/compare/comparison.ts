// What is compared, and the rows in both as a table for the grid.

import type { ComparedFragment, RowsInBothQuery } from "../api/generated";
import { looksNumeric, type Table } from "../grid/table";
import { contains } from "../ui/text";

export interface Pairing {
  /** Each is NAME or LEFT=RIGHT. With none, the key is found. */
  readonly key: string[];
  readonly exact: boolean;
  readonly tolerance?: string;
}

export interface Request extends Pairing {
  readonly left: string;
  readonly right: string;
}

/** The two datasets, as the page names them. */
export type Names = readonly [first: string, second: string];

export function keyPair(written: string): [left: string, right: string] {
  const mark = written.indexOf("=");
  return mark < 0 ? [written, written] : [written.slice(0, mark), written.slice(mark + 1)];
}

export const writeKeyPair = ([left, right]: readonly string[]): string =>
  left === right && !left?.includes("=") ? `${left}` : `${left}=${right}`;

/** Two exports of one feed share a name, and then their entities tell them apart. */
export function namesOf(...[first, second]: { name: string; entity: string }[]): Names {
  if (!first || !second) return ["", ""];
  if (first.name !== second.name || first.entity === second.entity) return [first.name, second.name];
  return [`${first.name} (${first.entity})`, `${second.name} (${second.entity})`];
}

/** The key comes first, then the columns that differ, so that a wide table opens on what matters. */
export function pairTable(
  page: RowsInBothQuery["comparison"]["commonRows"],
  { key, commonColumns }: Pick<ComparedFragment, "key" | "commonColumns">,
  names: Names,
  search: string,
): Table {
  const pairs = new Map(commonColumns.map((pair) => [pair.left.name, pair]));
  const columns = (page.nodes[0]?.cells ?? [])
    .map(({ column }, position) => {
      const { right, differingCount = 0 } = pairs.get(column) ?? {};
      const isKey = key.includes(column);
      return {
        name: right && right.name !== column ? `${column} / ${right.name}` : column,
        isKey,
        isNumeric: !isKey && looksNumeric(page.nodes.map(({ cells }) => cells[position]?.left)),
        position,
        rank: isKey ? 0 : differingCount > 0 ? 1 : 2,
      };
    })
    .sort((a, b) => a.rank - b.rank);
  return {
    columns: [
      ...columns,
      { name: "Row in first", isNumeric: true },
      { name: "Row in second", isNumeric: true },
    ],
    rows: page.nodes.map(({ leftRow, rightRow, cells }) => ({
      id: String(leftRow),
      cells: [
        ...columns.map(({ position }) => {
          const { left = null, right = null, differs = false } = cells[position] ?? {};
          const warning = `Differs: ${names[0]} has ${left ?? "no value"}, and ${names[1]} has ${right ?? "no value"}`;
          if (differs) return { value: left, other: right, warning };
          // A search may find only the second dataset's spelling of an equal value.
          return { value: !contains(left ?? "", search) && contains(right ?? "", search) ? right : left };
        }),
        { value: String(leftRow) },
        { value: String(rightRow) },
      ],
    })),
    totalCount: page.totalCount,
    exports: page,
  };
}
