import { expect, test } from "vitest";
import { KINDS } from "../conversions/conversion";
import { stepFault } from "../conversions/faults";
import { conditionFault, passFault, placeOf } from "./faults";
import { type Condition, conditionWords, rulesOf } from "./rules";

const sides = {
  left: { name: "l", columns: [{ id: "a", name: "a" }] },
  right: { name: "r", columns: [{ id: "b", name: "b" }] },
};
const operands = { left: { columns: ["a"] }, right: { columns: ["b"] } };
const tested = (test: Condition["test"]): Condition => ({ ...operands, test });

test("what a file of rules leaves out is filled in", () => {
  expect(rulesOf({ formatVersion: 1, passes: [{ conditions: [operands] }, { alike: {} }] })).toEqual({
    formatVersion: 1,
    passes: [
      { pairing: "ONE_TO_ONE", conditions: [tested({ kind: "equal" })] },
      { pairing: "ONE_TO_ONE", alike: { left: [], right: [], least: 0.5 } },
    ],
    fields: [],
  });
});

test("a file that the editor could not show is refused", () => {
  const left = { columns: ["a"], conversions: [{ kind: "constructor" }] };
  expect(() => rulesOf([])).toThrow("The file is not an object");
  expect(() => rulesOf({ datasets: [] })).toThrow("no list of passes");
  expect(() => rulesOf({ passes: [], fields: [{ ...operands, left }] })).toThrow("kind “constructor”");
});

test("a condition reads as a sentence", () => {
  const left = { columns: ["a"], conversions: [{ kind: "epoch", unit: "SECONDS" }] };
  expect(conditionWords({ ...tested({ kind: "window", seconds: 5400 }), left })).toBe(
    "`a` (as seconds since 1970) is within 90 minutes of `b`",
  );
});

test("faults are found before the server is asked", () => {
  expect(conditionFault(tested({ kind: "within", tolerance: "0.5%" }), sides)).toBeUndefined();
  expect(conditionFault(tested({ kind: "within", tolerance: "a bit" }), sides)).toContain("A tolerance");
  expect(conditionFault(tested({ kind: "window", seconds: NaN }), sides)).toContain("length of time");
  expect(conditionFault(tested({ kind: "equal" }), { ...sides, right: sides.left })).toContain(
    "no column `b`",
  );
  expect(passFault({ pairing: "ONE_TO_ONE", conditions: [tested({ kind: "sum" })] })).toContain("many rows");
});

test("only a prefix or suffix must be filled in before a new conversion can run", () => {
  const unready = Object.entries(KINDS).filter(([kind, { initial }]) => stepFault({ kind, ...initial }));
  expect(unready.map(([kind]) => kind)).toEqual(["strip", "wrap"]);
});

test("the server's message is traced to its pass", () => {
  expect(placeOf("In pass 2, a base is odd")).toEqual({ part: "pass", position: 1, fault: "A base is odd" });
  expect(placeOf("The server is away")).toBeUndefined();
});
