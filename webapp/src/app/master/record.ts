// One record, laid out with its datasets side by side.

import type {
  AppliedEditFragment,
  CellSourceFragment,
  MasterDatasetFragment,
  Outcome,
  RecordCellFragment,
  RecordSourcesQuery,
} from "../api/generated";
import { byWhom, correctionInWords } from "../edits/wording";

type Sourced = NonNullable<NonNullable<RecordSourcesQuery["entity"]>["record"]>;

/** More need scrolling, so then the datasets that disagree come first. */
const DATASETS_IN_VIEW = 3;
/** With more, nobody would scroll through them, and reading every source takes too long. */
const MOST_SIDE_BY_SIDE = 40;
/** Any other value can be typed. */
const MOST_RIVALS = 12;

/** In the order in which a list of sources has them. */
export const OUTCOMES: Record<Outcome, string> = {
  WON: "won",
  LOST: "lost",
  OVERRIDDEN: "overridden",
  AGREED: "agrees",
  EMPTY: "is empty",
};

export const fitSideBySide = (datasets: readonly unknown[]): boolean => datasets.length <= MOST_SIDE_BY_SIDE;

export const tellingFirst = (sources: readonly CellSourceFragment[]): CellSourceFragment[] =>
  Object.keys(OUTCOMES).flatMap((wanted) => sources.filter(({ outcome }) => outcome === wanted));

/** Which master to read: an entity's current one, or an earlier version. */
export interface Scope {
  readonly entity: string;
  readonly version?: number;
}

/** What a person or a rule did. An edit can be undone from here, and a rule cannot. */
export interface EditLine {
  readonly text: string;
  readonly edit?: AppliedEditFragment;
}

export interface SourceLine extends RecordCellFragment {
  /** For each dataset that has a row for the record, what its columns said. */
  readonly byDataset: readonly CellSourceFragment[][];
  readonly hasConflict: boolean;
  readonly edits: readonly EditLine[];
  /** Whether the master's own value is an edited one. */
  readonly isEdited: boolean;
  /** The values between which its conflict can be settled, as the master writes them. The winner comes first. */
  readonly rivals: readonly { value: string; dataset: string }[];
}

export interface SideBySide {
  readonly datasets: readonly { id: string; name: string; row: number }[];
  /** The edits that concern no one value: merges, splits and inserted rows. Without sources, those of rows too. */
  readonly edits: readonly EditLine[];
  /** Conflicts come first, so that none is missed among 300 attributes. */
  readonly lines: readonly SourceLine[];
  readonly conflictCount: number;
}

/** Reference data's details are its unused rows, which belong to no record. */
export const hasDetails = ({ detailCount, join }: MasterDatasetFragment): boolean =>
  detailCount > 0 && join?.shape !== "ONE_TO_MANY";

export const detailsPrefix = ({ position }: MasterDatasetFragment): string => `details${position}-`;

function editLines(
  { edit, sources = [] }: RecordCellFragment,
  edits: readonly AppliedEditFragment[],
): EditLine[] {
  const corrections = sources.flatMap(({ dataset, correction }) => {
    if (!correction) return [];
    const text = correctionInWords(correction, dataset);
    return [{ text, edit: edits.find(({ id }) => id === correction.edit?.id) }];
  });
  // A merge sets the key too, and is listed with the record's own edits.
  return edit?.kind === "OVERRIDE_VALUE"
    ? [{ text: `Set in the master ${byWhom(edit.made)}`, edit }, ...corrections]
    : corrections;
}

function rivalsOf(attribute: string, conflicts: Sourced["conflicts"]): SourceLine["rivals"] {
  const all = conflicts
    .filter((conflict) => conflict.attribute === attribute)
    .flatMap(({ kept, keptFrom, lost, dataset }) => [
      { value: kept, dataset: keptFrom },
      { value: lost, dataset },
    ]);
  return all
    .filter((rival, position) => all.findIndex(({ value }) => value === rival.value) === position)
    .slice(0, MOST_RIVALS);
}

export function sideBySide(
  { cells: asked, conflicts, edits }: Sourced,
  all: readonly Pick<MasterDatasetFragment, "id" | "name">[],
): SideBySide {
  const hasSources = asked.some(({ sources }) => sources);
  const cells = asked.map((cell) => ({ ...cell, sources: cell.sources ?? [] }));
  const hasConflict = ({ attribute, sources }: (typeof cells)[number]): boolean =>
    hasSources
      ? sources.some(({ outcome }) => outcome === "LOST")
      : conflicts.some((conflict) => conflict.attribute === attribute);
  const rows = new Map(cells.flatMap(({ sources }) => sources.map(({ datasetId, row }) => [datasetId, row])));
  const present = all.filter(({ id }) => rows.has(id));
  if (present.length > DATASETS_IN_VIEW) {
    const disputes = cells.filter(hasConflict).flatMap(({ sources }) => sources);
    const parties = new Set(
      disputes.flatMap(({ datasetId, outcome }) =>
        outcome === "WON" || outcome === "LOST" ? [datasetId] : [],
      ),
    );
    present.sort((a, b) => Number(parties.has(b.id)) - Number(parties.has(a.id)));
  }
  const lines = cells.map((cell) => ({
    ...cell,
    byDataset: present.map(({ id }) => cell.sources.filter(({ datasetId }) => datasetId === id)),
    hasConflict: hasConflict(cell),
    edits: editLines(cell, edits),
    isEdited:
      cell.edit?.kind === "OVERRIDE_VALUE" ||
      cell.sources.some(({ outcome, correction }) => outcome === "WON" && correction),
    rivals: rivalsOf(cell.attribute, conflicts),
  }));
  return {
    datasets: present.map(({ id, name }) => ({ id, name, row: rows.get(id) ?? 0 })),
    edits: edits
      .filter(({ kind }) =>
        hasSources
          ? kind === "MERGE_RECORDS" || kind === "SPLIT_RECORD" || kind === "INSERT_ROW"
          : kind !== "OVERRIDE_VALUE",
      )
      .map((edit) => ({
        text: `${edit.description}${edit.dataset ? ` in \`${edit.dataset.name}\`` : ""}. Done ${byWhom(edit.made)}`,
        edit,
      })),
    lines: lines.sort((a, b) => Number(b.hasConflict) - Number(a.hasConflict)),
    conflictCount: cells.filter(hasConflict).length,
  };
}
