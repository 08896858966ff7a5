// An entity's attributes and columns, tied to each other.

import type { MappedAttributeFragment, MappedDatasetFragment, SurvivorshipRule } from "../api/generated";
import type { Option } from "../ui/option-list";
import { contains } from "../ui/text";

export type Dataset = Pick<MappedDatasetFragment, "id" | "name" | "asOf">;
export type Column = MappedDatasetFragment["columns"]["nodes"][number] & { readonly dataset: Dataset };

/** A column as one attribute sees it. */
export interface Mapped {
  readonly column: Column;
  /** False where the attribute only fixes the column's value. */
  readonly fills: boolean;
  readonly conflictCount: number;
}

export type Attribute = Omit<MappedAttributeFragment, "mappedColumns"> & {
  readonly mapped: readonly Mapped[];
};

export interface Model {
  readonly attributes: readonly Attribute[];
  readonly datasets: readonly Dataset[];
  readonly columns: readonly Column[];
  /** The datasets, the one whose values win first. */
  readonly priority: readonly Dataset[];
}

export const RULES: Record<SurvivorshipRule, { name: string; meaning: string }> = {
  PRIORITY: { name: "Priority", meaning: "The first dataset with a value, in the entity's priority." },
  ORDER: {
    name: "Own order",
    meaning: "The first dataset with a value, in an order for this attribute alone.",
  },
  MOST_RECENT: { name: "Most recent", meaning: "The dataset with the latest as-of date." },
  MOST_FREQUENT: { name: "Most frequent", meaning: "The value that the most columns give." },
  LONGEST: { name: "Longest", meaning: "The value with the most characters." },
};

export function modelOf(
  attributes: readonly MappedAttributeFragment[],
  datasets: readonly MappedDatasetFragment[],
  priority: readonly string[],
): Model {
  const columns = datasets.flatMap((dataset) =>
    dataset.columns.nodes.map((column) => ({ ...column, dataset })),
  );
  const found = new Map(columns.map((column) => [`${column.dataset.id} ${column.id}`, column]));
  return {
    attributes: attributes.map(({ mappedColumns, ...attribute }) => ({
      ...attribute,
      mapped: mappedColumns.flatMap(({ datasetId, columnId, ...counts }) => {
        const column = found.get(`${datasetId} ${columnId}`);
        return column ? [{ column, ...counts }] : [];
      }),
    })),
    datasets,
    columns,
    priority: namedFirst(datasets, priority),
  };
}

/** The datasets with these names in this order, and then the others as they stand. */
export function namedFirst(datasets: readonly Dataset[], names: readonly string[]): Dataset[] {
  const ranks = new Map(names.map((name, rank) => [name, rank]));
  const rank = ({ name }: Dataset): number => ranks.get(name) ?? names.length;
  return datasets.toSorted((a, b) => rank(a) - rank(b));
}

/** An attribute with no columns stays when narrowed to a dataset, so that it can be given some. */
export function narrowed(attributes: readonly Attribute[], dataset: string, search: string): Attribute[] {
  return attributes.filter(({ name, mapped }) => {
    const columns = mapped.map(({ column }) => column).filter((column) => isOf(column, dataset));
    const isFound = contains(name, search) || columns.some((column) => contains(column.name, search));
    return isFound && (columns.length > 0 || mapped.length === 0);
  });
}

export const isOf = (column: Column, dataset: string): boolean =>
  dataset === "" || column.dataset.id === dataset;

export const isLeftOut = ({ mapping }: Column): boolean => mapping.kind === "SKIP" || mapping.detail;

/** The attributes that would go without a column. A composite adds to an attribute, but cannot start one. */
export const filledOnlyBy = (column: Column, attributes: readonly Attribute[]): Attribute[] =>
  attributes.filter(({ mapped }) => {
    const filling = mapped.filter((own) => own.fills && own.column.mapping.kind !== "COMPOSITE");
    return filling.length === 1 && filling[0]?.column === column;
  });

export function kindInWords({ column, fills }: Mapped): string {
  const { kind } = column.mapping;
  if (kind === "DETERMINED") return fills ? "Derived" : "Determined";
  return { NEW: "New", SAME: "Same", COMPOSITE: "Composite", SKIP: "Skipped" }[kind];
}

const plain = (name: string): string => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/** Potential matches only look back to earlier datasets, so they are read in both directions. */
function isLikely(column: Column, attribute: Attribute): boolean {
  const { starts } = column.mapping;
  // A composite resembles each of its sections, which are not alike for that.
  const whole = attribute.mapped.filter((own) => own.fills && own.column.mapping.kind !== "COMPOSITE");
  return (
    column.potentialMatches.includes(attribute.name) ||
    plain(column.name) === plain(attribute.name) ||
    (starts !== null && whole.some((own) => own.column.potentialMatches.includes(starts)))
  );
}

function whereItIs({ mapping }: Column): string {
  if (mapping.kind === "SKIP") return "skipped";
  return mapping.detail ? "in the details" : `now in ${mapping.starts ?? mapping.attributes.join(", ")}`;
}

/** The columns that could be added to an attribute: likely ones, then skipped ones, then the rest. */
export function columnOptions(attribute: Attribute, columns: readonly Column[]): Option<Column>[] {
  const own = new Set(attribute.mapped.map(({ column }) => column));
  const groups = ["Likely", "Skipped", "Other columns"];
  return columns
    .filter((column) => !own.has(column))
    .map((column) => {
      const rank = isLikely(column, attribute) ? 0 : column.mapping.kind === "SKIP" ? 1 : 2;
      const hint = `${column.dataset.name}, ${whereItIs(column)}`;
      return { value: column, label: column.name, hint, group: groups[rank], rank };
    })
    .sort((a, b) => a.rank - b.rank);
}

/** Where a column that is left out could go. Null is a new attribute. */
export function attributeOptions(
  column: Column,
  attributes: readonly Attribute[],
): Option<Attribute | null>[] {
  const options = attributes.map((value) => {
    return { value, label: value.name, group: isLikely(column, value) ? "Likely" : "Other attributes" };
  });
  return [
    { value: null, label: "Add as a new attribute" },
    ...options.sort((a, b) => a.group.localeCompare(b.group)),
  ];
}
