import type { RecordCellsFragment, VersionChangesQuery } from "../api/generated";
import { looksNumeric, type Table, type TableCell } from "../grid/table";

type Changes = NonNullable<VersionChangesQuery["entity"]>["changes"];

const KINDS = { ADDED: "Added", CHANGED: "Changed", DELETED: "Deleted" };

const valuesOf = (record: RecordCellsFragment | null): Map<string, string | null> =>
  new Map(record?.cells.map(({ attribute, value }) => [attribute, value]));

/** Records as they became. A cell that changed is marked, and shows what it held before, if anything. */
export function changeTable({ nodes, totalCount }: Changes, key: readonly string[]): Table {
  const records = nodes.map((change) => ({
    ...change,
    now: valuesOf(change.record ?? change.before),
    was: valuesOf(change.before),
  }));
  const all = records.flatMap(({ now }) => [...now.keys()]);
  const changed = records.flatMap(({ kind, attributes }) => (kind === "CHANGED" ? attributes : []));
  // What changed comes straight after the key, where it is seen without scrolling.
  const names = [...new Set([...key, ...changed, ...all])];
  return {
    totalCount,
    columns: [
      { name: "Change" },
      ...names.map((name) => ({ name, isNumeric: looksNumeric(records.map(({ now }) => now.get(name))) })),
    ],
    rows: records.map(({ id, kind, attributes, now, was }) => ({
      id,
      cells: [
        { value: KINDS[kind] },
        ...names.map((name): TableCell => {
          const value = now.get(name) ?? null;
          if (kind !== "CHANGED" || !attributes.includes(name)) return { value };
          const before = was.get(name) ?? undefined;
          return { value, other: before, warning: `It was ${before ?? "empty"}` };
        }),
      ],
    })),
  };
}
