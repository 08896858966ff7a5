import { expect, test } from "vitest";
import { looksNumeric, nextSort } from "./table";

const up = (attribute: string) => ({ attribute, descending: false });
const down = (attribute: string) => ({ attribute, descending: true });

test("amounts are aligned as numbers, and codes and dates are not", () => {
  expect(looksNumeric(["1,234.50", null, "(12.00)", "-0.5"])).toBe(true);
  expect([["007", "120"], ["2025-03-01"], [null]].map(looksNumeric)).toEqual([false, false, false]);
});

test("clicks sort up, down and not at all", () => {
  expect(nextSort([up("a")], "b", false)).toEqual([up("b")]);
  expect(nextSort([up("b")], "b", false)).toEqual([down("b")]);
  expect(nextSort([down("b")], "b", false)).toEqual([]);
});

test("an added sort keeps the others, and its own place among them", () => {
  expect(nextSort([up("a")], "b", true)).toEqual([up("a"), up("b")]);
  expect(nextSort([up("a"), up("b")], "a", true)).toEqual([down("a"), up("b")]);
});
