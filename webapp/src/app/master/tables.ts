// The master's records and conflicts as tables for the grid.

import type { MasterAttributeFragment, MasterConflictsQuery, MasterRecordsQuery } from "../api/generated";
import { signed } from "../edits/wording";
import { looksNumeric, type Table } from "../grid/table";
import { TYPE_NAMES } from "../ui/words";

type Records = NonNullable<MasterRecordsQuery["entity"]>["masterRecords"];
type Conflicts = NonNullable<MasterConflictsQuery["entity"]>["conflicts"];

/** What a person calls a record: its key, or its number where there is none. */
export function recordName(
  attributes: readonly MasterAttributeFragment[],
  values: readonly (string | null)[],
  number: number,
): string {
  const key = values.filter((value, position) => value !== null && attributes[position]?.isKey);
  return key.join(" · ") || `Record ${number}`;
}

export function recordTable(page: Records, attributes: readonly MasterAttributeFragment[]): Table {
  const named = new Map(attributes.map((attribute) => [attribute.name, attribute]));
  return {
    columns: page.columns.map((name, position) => {
      const { type = "STRING", isKey = false, determinedBy = null } = named.get(name) ?? {};
      const isNumeric =
        type === "NUMERIC" ||
        (type === "ENUMERATION" && looksNumeric(page.nodes.map(({ values }) => values[position])));
      const note = TYPE_NAMES[type] + (determinedBy === null ? "" : `, derived from ${determinedBy}`);
      return { name, isKey, isDerived: determinedBy !== null, isNumeric: isNumeric && !isKey, note };
    }),
    rows: page.nodes.map(({ id, values, conflicts, edits }) => ({
      id,
      cells: values.map((value, position) => {
        const others = conflicts
          .filter(({ attribute }) => attribute === page.columns[position])
          .map(({ dataset, lost }) => `${dataset} has ${lost}`);
        const made = edits
          .filter(({ attributes }) => attributes.includes(page.columns[position] ?? ""))
          .map(
            (of) => `Edited in ${of.dataset?.name ?? "the master"}: ${of.description} (${signed(of.made)})`,
          );
        return {
          value,
          warning: others.length > 0 ? `Conflict: ${others.join("; ")}` : undefined,
          edit: made.join("\n") || undefined,
        };
      }),
    })),
    totalCount: page.totalCount,
    exports: page,
  };
}

export function conflictTable(page: Conflicts, attributes: readonly MasterAttributeFragment[]): Table {
  const isNumeric = looksNumeric(page.nodes.flatMap(({ kept, lost }) => [kept, lost]));
  return {
    columns: [
      { name: "Record" },
      { name: "Attribute" },
      { name: "Value that won", isNumeric },
      { name: "Value that lost", isNumeric },
      { name: "Won from" },
      { name: "Lost from" },
      { name: "Its column" },
      { name: "Its row", isNumeric: true },
    ],
    rows: page.nodes.map(({ record, attribute, kept, keptFrom, lost, dataset, column, row }) => ({
      id: record.id,
      cells: [
        recordName(attributes, record.values, record.number),
        ...[attribute, kept, lost, keptFrom, dataset, column, String(row)],
      ].map((value) => ({ value })),
    })),
    totalCount: page.totalCount,
    exports: page,
  };
}
