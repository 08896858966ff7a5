import { expect, test } from "vitest";
import { duration } from "./wording";

test("a time is written in its two largest units, and never rounds up to 60 of one", () => {
  const times = [0.04, 0.9999, 2.46, 59.97, 185, 300, 7830];
  expect(times.map(duration)).toEqual(["40 ms", "1 s", "2.5 s", "1 min", "3 min 5 s", "5 min", "2 h 10 min"]);
});
