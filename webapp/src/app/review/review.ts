// What the review shows: the server's latest proposal, with the edits that it has not answered yet laid over it.

import type {
  ColumnChanges,
  DraftChanges,
  MappingInput,
  PreviewFragment,
  ProblemKind,
  ProposedColumnFragment,
  ReviewedDraftFragment,
  Shape,
} from "../api/generated";
import { chainOf } from "../conversions/conversion";
import { contains } from "../ui/text";

export type Proposal = NonNullable<ReviewedDraftFragment["proposal"]>;
export type Effect = NonNullable<ReviewedDraftFragment["effect"]>;

export interface ReviewColumn extends ProposedColumnFragment {
  /** Whether its chosen type does not fit and is not known, so that `type` is only what was found. */
  isTypeLost: boolean;
  preview?: PreviewFragment;
  problems: string[];
  /** Whether a person chose its name, type or mapping. */
  isChosen: boolean;
  /** Whether its evidence is for a mapping that has since been changed. */
  isPending: boolean;
}

export interface JoinSides {
  columnIds: string[];
  attributes: string[];
  /** Where no key joins, the rules that do. The columns and attributes are then not pairwise. */
  rules?: unknown;
}

export interface Review {
  proposal: Proposal;
  effect: Effect;
  columns: ReviewColumn[];
  key: string[];
  join: JoinSides | null;
  shape: Shape | null;
  chosen: { key: boolean; join: boolean; shape: boolean };
  /** Whether the chosen join matches keys only as they are written. */
  isJoinExact: boolean;
  allowRepeatedKeys: boolean;
}

/**
 * A proposal leaves out a choice that the data does not bear out, so that comes from the draft's `choices`.
 * They lack a chosen decimal mark or date order, which `asked` has if it was chosen in this tab.
 */
export function reviewOf(
  draft: ReviewedDraftFragment,
  edits: readonly DraftChanges[],
  asked: ReadonlyMap<string, ColumnChanges> = new Map(),
): Review | undefined {
  const { proposal, effect, choices } = draft;
  if (!proposal || !effect) return undefined;
  const previews = new Map(draft.previews.map((preview) => [preview.column, preview]));
  const chosen = new Map(
    choices.columns.filter((of) => of.name || of.type || of.mapping).map((of) => [of.id, of]),
  );
  const columns = [...proposal.columns.nodes, ...proposal.laterColumns.nodes];
  const proposed: Review = {
    proposal,
    effect,
    columns: columns.map((column): ReviewColumn => {
      const problems = effect.problems.filter((of) => of.column === column.id);
      const has = (wanted: ProblemKind): boolean => problems.some(({ kind }) => kind === wanted);
      const mapping = chosen.get(column.id)?.chosenMapping;
      const type = has("TYPE_MISFIT") ? chosen.get(column.id)?.chosenType : undefined;
      const misfit = has("TYPE_MISFIT") ? asked.get(column.id) : undefined;
      return {
        ...column,
        type: type ?? column.type,
        dateOrder: misfit?.dateOrder ?? column.dateOrder,
        decimalMark: misfit?.decimalMark ?? column.decimalMark,
        isTypeLost: has("TYPE_MISFIT") && !type && !misfit?.decimalMark,
        mapping: has("MAPPING_BROKEN") && mapping ? remapped(column, mapping) : column.mapping,
        preview: previews.get(column.id),
        problems: problems.map(({ message }) => message),
        isChosen: chosen.has(column.id),
        isPending: false,
      };
    }),
    key: columns.filter(({ isKey }) => isKey).map(({ id }) => id),
    join: proposal.join,
    shape: proposal.join?.shape ?? null,
    chosen: choices,
    isJoinExact: choices.exactJoin,
    allowRepeatedKeys: choices.allowRepeatedKeys,
  };
  return edits.reduce(edited, proposed);
}

/** A choice that is given back stays as it is shown, because only the server knows what it will suggest. */
function edited(review: Review, { key, join, shape, allowRepeatedKeys, columns }: DraftChanges): Review {
  const changes = new Map(columns?.map((change) => [change.id, change]));
  const isChosen = (choice: unknown, before: boolean): boolean =>
    choice === undefined ? before : choice !== null;
  const sides = join?.columns?.length ? { columnIds: join.columns, attributes: join.attributes ?? [] } : null;
  return {
    ...review,
    columns: review.columns.map((column) => editedColumn(column, changes.get(column.id))),
    key: key ?? review.key,
    join: join?.rules ? { columnIds: [], attributes: [], rules: join.rules } : join ? sides : review.join,
    isJoinExact: join === undefined ? review.isJoinExact : (join?.exact ?? false),
    shape: shape ?? review.shape,
    chosen: {
      key: isChosen(key, review.chosen.key),
      join: isChosen(join, review.chosen.join),
      shape: isChosen(shape, join === undefined && review.chosen.shape),
    },
    allowRepeatedKeys: allowRepeatedKeys ?? review.allowRepeatedKeys,
  };
}

/** The evidence was for another mapping, so none of it stays. */
function remapped(
  { mapping }: ProposedColumnFragment,
  { kind, attributes, conversions }: MappingInput,
): ReviewColumn["mapping"] {
  return {
    ...mapping,
    kind,
    attributes: attributes ?? [],
    conversions: conversions ?? [],
    doubt: null,
    reason: "",
    compared: 0,
    agreeing: 0,
  };
}

function editedColumn(column: ReviewColumn, change?: ColumnChanges): ReviewColumn {
  if (!change) return column;
  const { name, type, decimalMark, dateOrder, mapping } = change;
  return {
    ...column,
    name: name ?? column.name,
    type: type ?? column.type,
    decimalMark: decimalMark ?? column.decimalMark,
    dateOrder: dateOrder ?? column.dateOrder,
    mapping: mapping ? remapped(column, mapping) : column.mapping,
    isTypeLost: column.isTypeLost && !type,
    isChosen: [name, type, decimalMark, dateOrder, mapping].some(Boolean),
    isPending: column.isPending || mapping !== undefined,
  };
}

/** Gives every choice about a column back to the proposal. */
export const AS_SUGGESTED = { name: null, type: null, decimalMark: null, dateOrder: null, mapping: null };

/** A column's mapping as a person's choice. */
export const confirmed = ({ mapping: { kind, attributes, conversions } }: ReviewColumn): MappingInput => ({
  kind,
  attributes: kind === "NEW" || kind === "SKIP" ? [] : attributes,
  ...(chainOf(conversions).length > 0 && { conversions }),
});

export const isSameSet = (a: readonly string[], b: readonly string[]): boolean =>
  a.length === b.length && a.every((item) => b.includes(item));

export const toggled = (items: readonly string[], item: string): string[] =>
  items.includes(item) ? items.filter((other) => other !== item) : [...items, item];

export const namesOf = (review: Review, ids: readonly string[]): string =>
  ids.map((id) => review.columns.find((column) => column.id === id)?.name ?? id).join(" + ");

export const FILTERS: Record<string, { label: string; test: (column: ReviewColumn) => boolean }> = {
  problems: { label: "Problems", test: ({ problems }) => problems.length > 0 },
  doubtful: { label: "Doubtful", test: ({ mapping }) => mapping.doubt !== null },
  same: { label: "Same", test: ({ mapping }) => mapping.kind === "SAME" },
  composite: { label: "Composite", test: ({ mapping }) => mapping.kind === "COMPOSITE" },
  determined: { label: "Determined", test: ({ mapping }) => mapping.kind === "DETERMINED" },
  new: { label: "New", test: ({ mapping }) => mapping.kind === "NEW" },
  skipped: { label: "Skipped", test: ({ mapping }) => mapping.kind === "SKIP" },
  chosen: { label: "Your choices", test: ({ isChosen }) => isChosen },
};

export const isFound = (column: ReviewColumn, search: string): boolean =>
  [column.name, column.id, ...column.mapping.attributes].some((name) => contains(name, search));
