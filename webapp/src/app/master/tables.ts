// The master's records and conflicts as tables for the grid.

import type {
  MasterAttributeFragment,
  MasterConflictsQuery,
  MasterMarksQuery,
  MasterRecordsQuery,
} from "../api/generated";
import { byWhom, correctionInWords } from "../edits/wording";
import { looksNumeric, type Table } from "../grid/table";
import { TYPE_NAMES } from "../ui/words";

type Records = NonNullable<MasterRecordsQuery["entity"]>["masterRecords"];
type Marks = ReadonlyMap<string, ReadonlyMap<string, string>>;
type Conflicts = NonNullable<MasterConflictsQuery["entity"]>["conflicts"];

const RIVALS_NAMED = 5;

/** What a person calls a record: its key, or its number where there is none. */
export function recordName(
  attributes: readonly MasterAttributeFragment[],
  values: readonly (string | null)[],
  number: number,
): string {
  const key = values.filter((value, position) => value !== null && attributes[position]?.isKey);
  return key.join(" · ") || `Record ${number}`;
}

/**
 * For each record, what to say of the attributes whose values are edited ones. A source that lost does not count,
 * unless the sources were not read.
 */
export function editMarks(answer: MasterMarksQuery | undefined): Marks {
  const records = answer?.entity?.masterRecords.nodes ?? [];
  return new Map(
    records.map(({ id, cells, edits }) => {
      const marks = cells.flatMap(({ attribute, edit, sources }): [string, string][] => {
        if (edit?.kind === "OVERRIDE_VALUE") return [[attribute, `Set in the master ${byWhom(edit.made)}`]];
        const ofRow = edits?.find(({ attributes }) => attributes.includes(attribute));
        if (ofRow) return [[attribute, `A source was edited: ${ofRow.description}`]];
        const winner = sources?.find(({ outcome }) => outcome === "WON");
        return winner?.correction ? [[attribute, correctionInWords(winner.correction, winner.dataset)]] : [];
      });
      return [id, new Map(marks)];
    }),
  );
}

export function recordTable(
  page: Records,
  attributes: readonly MasterAttributeFragment[],
  marks: Marks,
): Table {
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
    rows: page.nodes.map(({ id, values, conflicts }) => ({
      id,
      cells: values.map((value, position) => {
        const others = conflicts
          .filter(({ attribute }) => attribute === page.columns[position])
          .map(({ dataset, lost }) => `${dataset} has ${lost}`);
        const rest = others.length > RIVALS_NAMED ? `; and ${others.length - RIVALS_NAMED} more` : "";
        return {
          value,
          warning:
            others.length > 0 ? `Conflict: ${others.slice(0, RIVALS_NAMED).join("; ")}${rest}` : undefined,
          edit: marks.get(id)?.get(page.columns[position] ?? ""),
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
