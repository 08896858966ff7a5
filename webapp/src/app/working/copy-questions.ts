// The server's two doubts about a working copy, as choices. Its errors tell them apart only by their words.

import type { Failure } from "../api/failure";

/** What a person has confirmed about a copy. */
export interface Terms {
  readonly version?: number;
  readonly allowLoss?: boolean;
}

export interface CopyQuestion {
  readonly text: string;
  /** The safe one comes first. One with no terms learns nothing. */
  readonly answers: readonly { label: string; meaning: string; terms?: Terms }[];
}

export function questionIn({ code, message }: Failure): CopyQuestion | undefined {
  if (code !== "NEEDS_REVIEW") return undefined;
  const [, doubt, earlier, latest] =
    /^(.* looks like a copy of version (\d+), not of the latest, (\d+)\.)[^.]*$/s.exec(message) ?? [];
  if (doubt) {
    return {
      text: doubt,
      answers: [
        {
          label: `It was made from version ${earlier}`,
          meaning: "Only what you changed in it is learnt, and then applied to the latest version.",
          terms: { version: Number(earlier) },
        },
        {
          label: `It was made from version ${latest}`,
          meaning:
            "Every difference from the latest version becomes an edit, even a value that the feed has updated.",
          terms: { version: Number(latest) },
        },
      ],
    };
  }
  const [, loss] = /^(.* would delete [^.]*\.)[^.]* allowLoss$/s.exec(message) ?? [];
  if (!loss) return undefined;
  return {
    text: loss,
    answers: [
      {
        label: "It was saved under a filter, or cut short",
        meaning: "Nothing is learnt. Save it again with all its rows.",
      },
      {
        label: "I deleted those rows on purpose",
        meaning: "Each becomes an edit, and is deleted from later versions too.",
        terms: { allowLoss: true },
      },
    ],
  };
}
