import { expect, test } from "vitest";
import { type Condition, readConditions, testInWords, withCondition, writeCondition } from "./filters";

const on = (operator: Condition["operator"], ...values: string[]) => ({ attribute: "a", operator, values });

test("a filter survives the address, whatever its name and values hold", () => {
  const odd: Condition = { attribute: "Rate: %", operator: "EQUALS", values: ["09:30", "%3A", "100%"] };
  expect(readConditions([writeCondition(odd), writeCondition(on("EMPTY"))])).toEqual([odd, on("EMPTY")]);
});

test("a filter with no known test is passed over", () => {
  expect(readConditions(["a", "a:resembles:1", "a:less:1"])).toEqual([on("LESS", "1")]);
});

test("equal values gather, a bound is replaced, and texts to contain add up", () => {
  expect(withCondition([on("EQUALS", "x")], on("EQUALS", "y"))).toEqual([on("EQUALS", "x", "y")]);
  expect(withCondition([on("LESS", "5")], on("LESS", "9"))).toEqual([on("LESS", "9")]);
  expect(withCondition([on("CONTAINS", "x")], on("CONTAINS", "y"))).toHaveLength(2);
});

test("a test is worded for its type", () => {
  expect([testInWords("LESS", "DATE"), testInWords("LESS", "NUMERIC")]).toEqual([
    "is before",
    "is less than",
  ]);
});
