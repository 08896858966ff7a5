// One record, laid out with its datasets side by side.

import type { MasterDatasetFragment, RecordCellFragment } from "../api/generated";

/** More need scrolling, so then the datasets that disagree come first. */
const DATASETS_IN_VIEW = 3;

/** Which master to read: an entity's current one, or an earlier version. */
export interface Scope {
  readonly entity: string;
  readonly version?: number;
}

export interface SourceLine extends RecordCellFragment {
  /** For each dataset that has a row for the record, what its columns said. */
  readonly byDataset: readonly RecordCellFragment["sources"][];
  readonly hasConflict: boolean;
}

export interface SideBySide {
  readonly datasets: readonly { name: string; row: number }[];
  /** Conflicts come first, so that none is missed among 300 attributes. */
  readonly lines: readonly SourceLine[];
  readonly conflictCount: number;
}

/** Reference data's details are its unused rows, which belong to no record. */
export const hasDetails = ({ detailCount, join }: MasterDatasetFragment): boolean =>
  detailCount > 0 && join?.shape !== "ONE_TO_MANY";

export const detailsPrefix = ({ position }: MasterDatasetFragment): string => `details${position}-`;

const hasConflict = ({ sources }: RecordCellFragment): boolean =>
  sources.some(({ outcome }) => outcome === "LOST");

export function sideBySide(
  cells: readonly RecordCellFragment[],
  all: readonly Pick<MasterDatasetFragment, "id" | "name">[],
): SideBySide {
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
  }));
  return {
    datasets: present.map(({ id, name }) => ({ name, row: rows.get(id) ?? 0 })),
    lines: lines.sort((a, b) => Number(b.hasConflict) - Number(a.hasConflict)),
    conflictCount: cells.filter(hasConflict).length,
  };
}
