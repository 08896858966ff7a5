import { expect, test } from "vitest";
import type { MappedFeedFragment } from "../api/generated";
import { arcsOf, groupFeeds } from "./feed-groups";

const feed = (name: string, canRetire: boolean, ...holders: string[]): MappedFeedFragment => ({
  name,
  canRetire,
  cellCount: 100,
  sharedCellCount: 100,
  holders: holders.map((name) => ({ name, cellCount: 50 })),
});

const grouped = (...feeds: MappedFeedFragment[]) =>
  groupFeeds(feeds).map(({ keeper, going }) => [keeper?.name, ...going.map(({ name }) => name)]);

test("a feed that can go joins its largest holder that stays, and the largest group comes first", () => {
  expect(
    grouped(
      feed("a", false),
      feed("b", false),
      feed("x", true, "b"),
      feed("y", true, "x", "a"),
      feed("z", true, "b", "a"),
    ),
  ).toEqual([
    ["b", "x", "z"],
    ["a", "y"],
  ]);
});

test("a feed whose holders all go follows them, and those that lead nowhere are still on the map", () => {
  expect(
    grouped(
      feed("a", false),
      feed("y", true, "x"),
      feed("x", true, "a"),
      feed("p", true, "q"),
      feed("q", true, "p"),
    ),
  ).toEqual([
    ["a", "x", "y"],
    [undefined, "p", "q"],
  ]);
});

test("two feeds that hold each other have one arc, and a holder on another page has none", () => {
  const arcs = arcsOf(groupFeeds([feed("a", false, "b", "elsewhere"), feed("b", false, "a")]));
  expect(arcs.map(({ ends, share }) => [ends.toSorted(), share])).toEqual([[["a", "b"], 0.5]]);
});
