// The review's own words for mappings and effects.

import type { MappingKind } from "../api/generated";
import { count } from "../ui/format";
import type { Effect } from "./review";

export const MAPPING_NAMES: Record<MappingKind, string> = {
  SAME: "Same as",
  COMPOSITE: "Composite of",
  DETERMINED: "Determined by",
  NEW: "Add as new",
  SKIP: "Skip",
};

const LIST = new Intl.ListFormat("en-GB");

/** One line on what saving does, which stays in view while the page scrolls. */
export function effectInBrief(effect: Effect): string {
  if (effect.problems.length > 0) return `Resolve ${count(effect.problems.length, "problem")} to save.`;
  const records = effect.recordsAfter - effect.recordsBefore;
  const conflicts = effect.conflictsAfter - effect.conflictsBefore;
  const clause = (verb: string, counts: Record<string, number>): string[] => {
    const parts = Object.entries(counts).flatMap(([noun, value]) => (value > 0 ? [count(value, noun)] : []));
    return parts.length > 0 ? [`${verb} ${LIST.format(parts)}`] : [];
  };
  const clauses = [
    ...clause("adds", { record: records, attribute: effect.attributesAdded.length, conflict: conflicts }),
    ...clause("removes", {
      record: -records,
      attribute: effect.attributesRemoved.length,
      conflict: -conflicts,
    }),
  ];
  return `Saving ${clauses.join(", and ") || "adds no record, attribute or conflict"}.`;
}
