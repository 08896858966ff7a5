import { expect, test } from "vitest";
import { correctionInWords, countsInWords } from "./wording";

const none = {
  applied: 0,
  absorbed: 0,
  stale: 0,
  orphaned: 0,
  inconsistent: 0,
  blocked: 0,
  waiting: 0,
  byRules: 0,
  rulesOffered: 0,
};

test("counts always say how many edits applied and how many wait, if there are any", () => {
  expect(
    [none, { ...none, applied: 1 }, { ...none, stale: 1, waiting: 1 }, { ...none, byRules: 1200 }].map(
      countsInWords,
    ),
  ).toEqual([
    "",
    "1 edit applied, none waits for review.",
    "0 edits applied, 1 waits for review.",
    "Rules made 1,200 changes.",
  ]);
});

test("a cell that a rule changed names the rule", () => {
  const rule = { description: "Write `City` in capitals", decided: null };
  expect(correctionInWords({ column: "City", original: "Leeds", edit: null, rule })).toBe(
    "The source has `Leeds`. Changed by the rule: Write `City` in capitals",
  );
});
