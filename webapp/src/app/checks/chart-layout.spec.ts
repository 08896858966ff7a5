import { expect, test } from "vitest";
import { chartLayout, ticksOf } from "./chart-layout";

test("ticks are round, enclose the values, and are whole for counts", () => {
  expect(ticksOf([103, 148])).toEqual([100, 120, 140, 160]);
  expect(ticksOf([3, 4])).toEqual([3, 4]);
  expect(ticksOf([-0.11, 0.12])).toEqual([-0.2, -0.1, 0, 0.1, 0.2]);
});

test("a figure that never changes still has a scale", () => {
  expect(ticksOf([200, 200])).toEqual([190, 200, 210]);
  expect(ticksOf([0])).toEqual([0, 1]);
});

test("the scale has room for what an anomaly was expected to be", () => {
  const { places } = chartLayout([{ run: "1", at: "", source: 0, target: 50, expected: 100 }]);
  expect(places).toMatchObject([{ x: 50, source: 100, target: 50, expected: 0 }]);
});
