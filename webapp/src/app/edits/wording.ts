// How the pages speak of edits. Names and values stand in backticks.

import type {
  CorrectedFragment,
  CountsFragment,
  EditState,
  EditStepKind,
  ListedRoundFragment,
  SignedFragment,
} from "../api/generated";
import { count, moment, number } from "../ui/format";
import type { Question } from "../ui/question";

export const WAITING: EditState[] = ["STALE", "INCONSISTENT", "BLOCKED"];

export const STATES: Record<EditState, { label: string; tone: string; meaning: string }> = {
  APPLIED: { label: "Applied", tone: "accent", meaning: "The source still has what the edit corrects." },
  ABSORBED: {
    label: "Absorbed",
    tone: "",
    meaning: "The source now says the same, so there is nothing to do.",
  },
  STALE: {
    label: "Stale",
    tone: "warn",
    meaning: "The source has changed since the edit. Its value stands until you decide.",
  },
  INCONSISTENT: {
    label: "Inconsistent",
    tone: "warn",
    meaning: "It was corrected differently in different cycles. The source's value stands until you decide.",
  },
  BLOCKED: {
    label: "Blocked",
    tone: "bad",
    meaning: "It would break a type, key or join. Drop it, or review the dataset again so that it fits.",
  },
  ORPHANED: {
    label: "Orphaned",
    tone: "",
    meaning: "The source lacks its row or column. It applies again if that returns.",
  },
  DROPPED: { label: "Dropped", tone: "", meaning: "A person took it back. The source's value stands." },
};

export const STEPS: Record<EditStepKind, string> = {
  LEARNED: "From a working copy",
  OMITTED: "Left out of a working copy",
  DECIDED: "By hand",
  DROPPED: "Dropped",
};

export const total = (counts: CountsFragment): number =>
  counts.applied + counts.absorbed + counts.orphaned + counts.waiting;

/** "Ops, 2 Jan 2027, 09:15: “Checked”" */
export const signed = ({ by, at, note }: SignedFragment): string =>
  `${by ? `${by}, ` : ""}${moment(at)}${note ? `: “${note}”` : ""}`;

/** To follow a verb: "by Ops, 2 Jan 2027, 09:15", or "on 2 Jan 2027, 09:15". */
export const byWhom = (round: SignedFragment): string => `${round.by ? "by" : "on"} ${signed(round)}`;

/** What a cell was, and who or which rule changed it. Away from its own page, its dataset is named. */
export function correctionInWords({ original, edit, rule }: CorrectedFragment, dataset?: string): string {
  const source = dataset === undefined ? "The source" : `The source of \`${dataset}\``;
  const was = `${source} has ${original === null ? "no value" : `\`${original}\``}.`;
  if (edit) return `${was} Edited ${byWhom(edit.made)}`;
  const accepted = rule?.decided ? `. Accepted ${byWhom(rule.decided)}` : "";
  return `${was} Changed by the rule: ${rule?.description ?? ""}${accepted}`;
}

/** What became of a dataset's edits, or "" if it has none and no rule changes anything. */
export function countsInWords(counts: CountsFragment): string {
  const { applied, absorbed, orphaned, waiting, byRules } = counts;
  const parts = [
    `${count(applied, "edit")} applied`,
    absorbed > 0 && `${number(absorbed)} absorbed by the source`,
    orphaned > 0 && `${number(orphaned)} orphaned`,
    waiting > 0 ? `${count(waiting, "waits", "wait")} for review` : "none waits for review",
  ];
  const edits = total(counts) > 0 ? `${parts.filter(Boolean).join(", ")}.` : "";
  return [edits, byRules > 0 && `Rules made ${count(byRules, "change")}.`].filter(Boolean).join(" ");
}

export const undoQuestion = (round: ListedRoundFragment): Question => ({
  heading: "Undo this round?",
  text: `${round.summary} (${signed(round)}). All of it is taken back, and an undo cannot be undone.`,
  action: "Undo",
  isDangerous: true,
});
