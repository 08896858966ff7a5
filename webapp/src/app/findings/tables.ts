// Findings as tables for the grid.

import type {
  DisagreementPageFragment,
  FeedOrder,
  FeedPageFragment,
  ListedEntityFragment,
  NearMissPageFragment,
  ReferenceFragment,
  Sort,
} from "../api/generated";
import { type Field, listTable, type Table } from "../grid/table";
import { count, number, percent } from "../ui/format";

type Feed = FeedPageFragment["feeds"]["nodes"][number];

const MOST_NAMED = 3;

const ORDERS: Record<string, FeedOrder | undefined> = {
  Feed: "NAME",
  Dataset: "NAME",
  Entity: "ENTITY",
  Verdict: "VERDICT",
  Records: "RECORDS",
  Cells: "CELLS",
  "Held elsewhere": "SHARED_SHARE",
  "It alone has": "OWN_CELLS",
};

/** What a report's tables leave out or call otherwise. */
export interface Setting {
  readonly isSurvey: boolean;
  readonly hasOneEntity: boolean;
}

/** "A, B, C and 4 more". */
export const firstFew = (names: readonly string[]): string =>
  names.slice(0, MOST_NAMED).join(", ") +
  (names.length > MOST_NAMED ? ` and ${number(names.length - MOST_NAMED)} more` : "");

/** The API sorts by one column, so the last that was chosen counts. */
export function feedOrder(sort: readonly Sort[]): { order: FeedOrder; descending: boolean } {
  const { attribute = "", descending = false } = sort.at(-1) ?? {};
  const known = Object.entries(ORDERS).find(([name]) => name === attribute)?.[1];
  return known ? { order: known, descending } : { order: "NAME", descending: false };
}

const heading = ({ isSurvey }: Setting): string => (isSurvey ? "Feed" : "Dataset");
const entityField = <Item>({ hasOneEntity }: Setting, cell: (item: Item) => string): Field<Item>[] =>
  hasOneEntity ? [] : [{ name: "Entity", cell }];

export function feedTable(page: FeedPageFragment["feeds"], setting: Setting, isRetirement: boolean): Table {
  const name: Field<Feed> = {
    name: heading(setting),
    wraps: true,
    cell: ({ name, files, warnings }) => ({
      value: files.length > 1 ? `${name} (${count(files.length, "version")})` : name,
      warning: warnings.join(" ").replaceAll("`", "") || undefined,
    }),
  };
  const sizes: Field<Feed>[] = [
    { name: "Records", isNumeric: true, cell: (feed) => number(feed.recordCount) },
    { name: "Cells", isNumeric: true, cell: (feed) => number(feed.cellCount) },
  ];
  const rest: Field<Feed>[] = isRetirement
    ? [
        ...sizes,
        {
          name: "Also held by",
          wraps: true,
          cell: ({ holders, cellCount }) =>
            holders
              .slice(0, 2)
              .map((holder) => `${holder.name} (${percent(holder.cellCount, cellCount)})`)
              .join(", ") + (holders.length > 2 ? " and others" : ""),
        },
      ]
    : [
        {
          name: "Verdict",
          cell: ({ canRetire }) => (canRetire ? { value: "Can go", isGood: true } : "Stays"),
        },
        ...sizes,
        {
          name: "Held elsewhere",
          isNumeric: true,
          note: "The share of its cells that another has too",
          cell: ({ sharedCellCount, cellCount }) => ({
            value: percent(sharedCellCount, cellCount),
            share: cellCount > 0 ? sharedCellCount / cellCount : 0,
          }),
        },
        { name: "It alone has", wraps: true, cell: (feed) => feed.contribution },
      ];
  const fields = [name, ...entityField<Feed>(setting, (feed) => feed.entity.name), ...rest];
  return listTable(
    page,
    (feed) => feed.name,
    fields.map((field) => ({ ...field, isUnsortable: !ORDERS[field.name] })),
  );
}

export const nearMissTable = (page: NearMissPageFragment["nearMisses"], setting: Setting): Table =>
  listTable(page, ({ feed }) => feed, [
    { name: heading(setting), wraps: true, cell: ({ feed }) => feed },
    ...entityField<{ entity: string }>(setting, ({ entity }) => entity),
    { name: "Can go if these columns move", wraps: true, cell: ({ columns }) => columns.join(", ") },
    { name: "To", wraps: true, cell: ({ to }) => to },
    { name: "Cells to move", isNumeric: true, cell: ({ cellCount }) => number(cellCount) },
  ]);

/** A feed can be in several pairs, so a row's id is both names. */
export const disagreementTable = (page: DisagreementPageFragment["disagreements"], setting: Setting): Table =>
  listTable(page, ({ feeds }) => JSON.stringify(feeds), [
    { name: heading(setting), wraps: true, cell: ({ feeds }) => feeds[0] ?? "" },
    { name: "Disagrees with", wraps: true, cell: ({ feeds }) => feeds[1] ?? "" },
    ...entityField<{ entity: string }>(setting, ({ entity }) => entity),
    {
      name: "Cells that differ",
      isNumeric: true,
      note: "Of the places where both have a value",
      cell: (pair) => `${number(pair.differingCount)} of ${number(pair.comparedCount)}`,
    },
    { name: "Share", isNumeric: true, cell: (pair) => percent(pair.differingCount, pair.comparedCount) },
    {
      name: "In",
      wraps: true,
      cell: ({ attributes }) =>
        firstFew(attributes.map(({ name, cellCount }) => `${name} (${number(cellCount)})`)),
    },
  ]);

export const entityTable = (nodes: readonly ListedEntityFragment[], totalCount: number): Table =>
  listTable({ nodes, totalCount }, ({ name }) => name, [
    { name: "Entity", cell: ({ name }) => name },
    { name: "Key", cell: ({ key }) => key.join(" + ") || "None" },
    { name: "Feeds", isNumeric: true, cell: ({ feedCount }) => number(feedCount) },
    { name: "Can go", isNumeric: true, cell: ({ retiredCount }) => number(retiredCount) },
    { name: "Records", isNumeric: true, cell: ({ recordCount }) => number(recordCount) },
    {
      name: "Cells that repeat another",
      isNumeric: true,
      cell: ({ cellCount, distinctCellCount }) => ({
        value: percent(cellCount - distinctCellCount, cellCount),
        share: cellCount > 0 ? 1 - distinctCellCount / cellCount : 0,
      }),
    },
  ]);

export const referenceTable = (nodes: readonly ReferenceFragment[], totalCount: number): Table =>
  listTable({ nodes, totalCount }, ({ from }) => from, [
    { name: "Entity", cell: ({ from }) => from },
    { name: "Its attribute", cell: ({ attribute }) => attribute },
    { name: "Refers to", cell: ({ to }) => to },
    { name: "By", cell: ({ toAttribute }) => toAttribute },
    {
      name: "Values that name a record",
      isNumeric: true,
      note: "Of the different values in one file",
      cell: ({ foundCount, valueCount }) => `${number(foundCount)} of ${number(valueCount)}`,
    },
  ]);
