// A result's lists, and their words.

import type { BreakStatus, ItemList, ScoresFragment } from "../api/generated";

export interface List {
  readonly path: string;
  /** The undone pairs are not one of the API's lists. */
  readonly id?: ItemList;
  readonly label: string;
  readonly noun: string;
  readonly whenEmpty: string;
  /** Whether its items wait for a person. */
  readonly isWork?: boolean;
  /** Whether its items have a status, a note and an age. */
  readonly isTracked?: boolean;
  readonly count?: (result: ScoresFragment) => number;
}

export const MATCHED: List = {
  path: "matched",
  id: "MATCHED",
  label: "Matched",
  noun: "pair",
  whenEmpty: "There are no pairs",
  count: (result) => result.pairCount,
};

export const LISTS: readonly List[] = [
  MATCHED,
  {
    path: "breaks",
    id: "BREAKS",
    label: "Breaks",
    noun: "break",
    whenEmpty: "No pair has a field that differs",
    isWork: true,
    isTracked: true,
    count: (result) => result.breakCount,
  },
  {
    path: "only-left",
    id: "ONLY_LEFT",
    label: "Only left",
    noun: "row",
    whenEmpty: "Every left row has a partner",
    isTracked: true,
    count: (result) => result.left.unmatchedCount,
  },
  {
    path: "only-right",
    id: "ONLY_RIGHT",
    label: "Only right",
    noun: "row",
    whenEmpty: "Every right row has a partner",
    isTracked: true,
    count: (result) => result.right.unmatchedCount,
  },
  {
    path: "review",
    id: "REVIEW",
    label: "Review",
    noun: "doubtful pair",
    whenEmpty: "No pair is in doubt",
    isWork: true,
    count: (result) => result.reviewCount,
  },
  { path: "undone", label: "Undone", noun: "undone pair", whenEmpty: "Nobody has undone a pair" },
];

export const STATUSES: Record<BreakStatus, string> = {
  OPEN: "Open",
  INVESTIGATING: "Investigating",
  EXPLAINED: "Explained",
};
