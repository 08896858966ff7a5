import { expect, test } from "vitest";
import { bytes, count, percent } from "./format";

test("a count has its noun in the right number", () => {
  expect([count(0, "row"), count(1, "row"), count(1204, "entity", "entities")]).toEqual([
    "0 rows",
    "1 row",
    "1,204 entities",
  ]);
});

test("a share is never rounded to all or nothing", () => {
  expect([percent(999_999, 1e6), percent(1, 1e6), percent(5, 5), percent(0, 0), percent(1, 3)]).toEqual([
    "99.9%",
    "<0.1%",
    "100%",
    "0%",
    "33.3%",
  ]);
});

test("a size has at most three digits", () => {
  expect([0, 999, 1500, 999_999, 2.5e9].map(bytes)).toEqual(["0 B", "999 B", "1.5 kB", "1 MB", "2.5 GB"]);
});
