import { expect, test } from "vitest";
import { amount, oddsInWords, share } from "./figures";

test("a share is never rounded up", () => {
  expect([0, 0.0004, 0.29, 580 / 586, 0.99999, 1].map(share)).toEqual([
    "0%",
    "<0.1%",
    "29%",
    "98.9%",
    "99.9%",
    "100%",
  ]);
});

test("an amount keeps every digit", () => {
  expect(["-1234.50000", "999", "12345678901234567890.01"].map(amount)).toEqual([
    "-1,234.50000",
    "999",
    "12,345,678,901,234,567,890.01",
  ]);
});

test("odds read as one in so many", () => {
  expect([0, 4e-10, 1 / 5400].map(oddsInWords)).toEqual([
    "less than 1 in a trillion",
    "about 1 in 2.5 billion",
    "about 1 in 5,400",
  ]);
});
