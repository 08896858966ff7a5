import { expect, test } from "vitest";
import type { ProposedColumnFragment, ReviewedDraftFragment } from "../api/generated";
import { AS_SUGGESTED, confirmed, type Effect, reviewOf } from "./review";
import { spellingsOf } from "./spellings";
import { effectInBrief } from "./wording";

const column = (id: string, isKey: boolean): ProposedColumnFragment => ({
  id,
  name: id,
  isKey,
  type: "STRING",
  decimalMark: null,
  dateOrder: null,
  potentialMatches: [],
  statistics: { empty: 0, distinct: 5, distinctIsEstimate: false },
  mapping: { kind: "SAME", attributes: ["Id"], compared: 5, agreeing: 4, reason: "", doubt: "One differs" },
});

const effect: Effect = {
  recordsBefore: 5,
  recordsAfter: 5,
  rowsMatched: 5,
  conflictsBefore: 2,
  conflictsAfter: 2,
  attributesAdded: [],
  attributesRemoved: [],
  grain: "",
  coarserKey: null,
  problems: [],
};

const draft = {
  effect,
  choices: { key: false, join: false, shape: true, allowRepeatedKeys: false, columns: [] },
  previews: [],
  proposal: {
    laterColumns: { nodes: [] },
    columns: { nodes: [column("a", true), column("b", false)] },
    join: { columnIds: ["a"], attributes: ["Id"], shape: "ONE_TO_ONE" },
  },
} as unknown as ReviewedDraftFragment;

test("later edits lie over earlier ones, and leave the rest as proposed", () => {
  const review = reviewOf(draft, [
    { columns: [{ id: "b", name: "first", type: "DATE" }] },
    { columns: [{ id: "b", name: "second", mapping: { kind: "SKIP" } }] },
    { key: ["a", "b"] },
  ]);
  expect(review?.key).toEqual(["a", "b"]);
  expect(review?.columns).toMatchObject([
    { name: "a", isChosen: false, isPending: false, mapping: { kind: "SAME", doubt: "One differs" } },
    { name: "second", type: "DATE", isChosen: true, isPending: true, mapping: { kind: "SKIP", doubt: null } },
  ]);
});

test("a choice that is given back is no longer a person's, and waits for the suggestion", () => {
  const review = reviewOf(draft, [
    { columns: [{ id: "a", name: "x" }] },
    { columns: [{ id: "a", ...AS_SUGGESTED }] },
  ]);
  expect(review?.columns[0]).toMatchObject({ name: "x", isChosen: false, isPending: true });
});

test("an empty join appends, and forgets a chosen shape", () => {
  const review = reviewOf(draft, [{ join: { columns: [], attributes: [] } }]);
  expect([review?.join, review?.chosen]).toEqual([null, { key: false, join: true, shape: false }]);
});

test("confirming a new column names no attribute", () => {
  const review = reviewOf(draft, [{ columns: [{ id: "a", mapping: { kind: "NEW", attributes: ["a"] } }] }]);
  expect(review?.columns.map(confirmed)).toEqual([
    { kind: "NEW", attributes: [] },
    { kind: "SAME", attributes: ["Id"] },
  ]);
});

test("the effect in brief says what is added and what is removed", () => {
  expect(effectInBrief(effect)).toBe("Saving adds no record, attribute or conflict.");
  expect(effectInBrief({ ...effect, recordsAfter: 6, attributesAdded: ["a", "b"], conflictsAfter: 0 })).toBe(
    "Saving adds 1 record and 2 attributes, and removes 2 conflicts.",
  );
});

test("a date order or decimal mark is offered only where the values leave room for one", () => {
  const offered = (type: "DATE" | "NUMERIC", value: string) =>
    spellingsOf({
      type,
      dateOrder: null,
      decimalMark: null,
      preview: { column: "a", samples: [value], ordered: true, buckets: [] },
    })?.label;
  expect([offered("DATE", "03/04/2025"), offered("DATE", "2025-03-04")]).toEqual(["Date order", undefined]);
  expect([offered("NUMERIC", "1.234"), offered("NUMERIC", "1.25")]).toEqual(["Decimal mark", undefined]);
});

test("a chosen type or mapping that does not fit is shown, although the proposal has another", () => {
  const chosen = { chosenType: "DATE", chosenMapping: { kind: "SAME", attributes: ["Due"] } } as const;
  const problems = ["TYPE_MISFIT", "MAPPING_BROKEN"].map((kind) => ({ kind, column: "b", message: "" }));
  const unfit = {
    ...draft,
    effect: { ...effect, problems },
    choices: { ...draft.choices, columns: [{ id: "b", type: true, mapping: true, ...chosen }] },
  } as unknown as ReviewedDraftFragment;
  expect(reviewOf(unfit, [])?.columns[1]).toMatchObject({
    type: "DATE",
    isTypeLost: false,
    mapping: chosen.chosenMapping,
  });
});
