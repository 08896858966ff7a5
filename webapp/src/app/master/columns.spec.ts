import { expect, test } from "vitest";
import { listsFor, shownNames } from "./columns";

const attributes = [
  { name: "a", determinedBy: null },
  { name: "b", determinedBy: null },
  { name: "c", determinedBy: "a" },
];

test("the address holds the shorter list", () => {
  expect(listsFor(["a", "b", "c"], ["a", "b"])).toEqual({ show: [], hide: ["c"] });
  expect(listsFor(["a", "b", "c"], ["b"])).toEqual({ show: ["b"], hide: [] });
});

test("derived attributes are hidden on top of the list", () => {
  expect(shownNames(attributes, { show: [], hide: ["a"], hidesDerived: true })).toEqual(["b"]);
});

test("a list of attributes that are all gone shows everything", () => {
  expect(shownNames(attributes, { show: ["x"], hide: [], hidesDerived: false })).toEqual(["a", "b", "c"]);
});
