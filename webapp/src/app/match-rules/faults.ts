// What is wrong with rules that are being edited, and where to say so.

import { stepFault } from "../conversions/faults";
import type { Sides } from "../reconcile/items";
import type { Condition, Pass, Rules } from "./rules";

export function conditionFault(condition: Condition, sides: Sides): string | undefined {
  for (const side of ["left", "right"] as const) {
    const { columns } = condition[side];
    if (columns.length === 0 || columns.includes("")) return `Choose a ${side} column.`;
    const lost = columns.find((id) => !sides[side].columns.some((column) => column.id === id));
    if (lost !== undefined) return `The ${side} side has no column \`${lost}\`.`;
  }
  const { kind, tolerance, seconds = NaN, least = NaN } = condition.test;
  if ((kind === "within" || tolerance !== undefined) && !/^\d+(\.\d+)?%?$/.test(tolerance ?? ""))
    return "A tolerance is an amount such as 0.01, or a share such as 0.5%.";
  if (kind === "window" && !(seconds >= 0 && seconds < 2 ** 32))
    return "Give a length of time, from 0 to 100 years.";
  if (kind === "similar" && !(least >= 0 && least <= 1)) return "A likeness is between 0 and 100%.";
  return undefined;
}

export function passFault({ alike, conditions = [], pairing }: Pass): string | undefined {
  if (alike)
    return alike.least >= 0.2 && alike.least <= 1
      ? undefined
      : "The least confidence is between 20 and 100%.";
  if (conditions.length === 0) return "Add a condition.";
  const sums = conditions.filter(({ test }) => test.kind === "sum").length;
  if (sums > 1) return "A pass can have only one sum.";
  return sums === 1 && pairing === "ONE_TO_ONE"
    ? "A sum needs many rows on one side. Change the pairing."
    : undefined;
}

export function hasFault({ passes, fields }: Rules, sides: Sides): boolean {
  const conditions = [...passes.flatMap((pass) => pass.conditions ?? []), ...fields];
  const steps = conditions.flatMap(({ left, right }) => [
    ...(left.conversions ?? []),
    ...(right.conversions ?? []),
  ]);
  return (
    passes.some(passFault) || conditions.some((it) => conditionFault(it, sides)) || steps.some(stepFault)
  );
}

/** The pass or field that the server's message is about, counted from 0. */
export function placeOf(message: string): { part: string; position: number; fault: string } | undefined {
  const [, part, nth, fault] = /\bin (pass|field) (\d+), (.*)/is.exec(message) ?? [];
  if (!part || !fault) return undefined;
  return {
    part: part.toLowerCase(),
    position: Number(nth) - 1,
    fault: fault.charAt(0).toUpperCase() + fault.slice(1),
  };
}
