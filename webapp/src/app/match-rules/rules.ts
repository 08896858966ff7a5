// A reconciliation's rules, as rules.json has them.

import { type Chain, chainWords, KINDS } from "../conversions/conversion";
import { count } from "../ui/format";

export type Pairing = "ONE_TO_ONE" | "MANY_TO_ONE" | "ONE_TO_MANY";

export interface Operand {
  readonly columns: readonly string[];
  readonly separator?: string;
  readonly conversions?: Chain;
}

export interface Test {
  readonly kind: "equal" | "within" | "window" | "similar" | "sum";
  readonly tolerance?: string;
  readonly seconds?: number;
  readonly least?: number;
}

export interface Condition {
  readonly left: Operand;
  readonly right: Operand;
  readonly test: Test;
}

export interface Alike {
  readonly left: readonly string[];
  readonly right: readonly string[];
  readonly least: number;
}

export interface Pass {
  readonly name?: string;
  readonly pairing: Pairing;
  readonly conditions?: readonly Condition[];
  readonly alike?: Alike;
}

export interface Amount {
  readonly column: string;
  readonly currency?: string;
}

export interface Rules {
  readonly formatVersion: number;
  readonly passes: readonly Pass[];
  readonly fields: readonly Condition[];
  readonly amounts?: { readonly left?: Amount | null; readonly right?: Amount | null };
}

export const NEW_CONDITION: Condition = {
  left: { columns: [] },
  right: { columns: [] },
  test: { kind: "equal" },
};
export const NEW_ALIKE: Alike = { left: [], right: [], least: 0.5 };

export const TESTS: Record<Test["kind"], { label: string; initial: Test }> = {
  equal: { label: "is equal to", initial: { kind: "equal" } },
  within: { label: "is near in amount to", initial: { kind: "within", tolerance: "0.01" } },
  window: { label: "is near in time to", initial: { kind: "window", seconds: 300 } },
  similar: { label: "is spelt like", initial: { kind: "similar", least: 0.8 } },
  sum: { label: "adds up with", initial: { kind: "sum" } },
};

export const PAIRINGS: Record<Pairing, string> = {
  ONE_TO_ONE: "One to one",
  MANY_TO_ONE: "Many left to one right",
  ONE_TO_MANY: "One left to many right",
};

export const TIME_UNITS = [
  { name: "day", seconds: 86_400 },
  { name: "hour", seconds: 3_600 },
  { name: "minute", seconds: 60 },
  { name: "second", seconds: 1 },
] as const;

/** The largest unit that goes into a time exactly. */
export const unitOf = (seconds: number): (typeof TIME_UNITS)[number] =>
  TIME_UNITS.find((unit) => seconds > 0 && seconds % unit.seconds === 0) ?? TIME_UNITS[3];

function objectOf<Shape>(json: unknown, what: string): Partial<Shape> {
  if (typeof json !== "object" || json === null || Array.isArray(json))
    throw new Error(`${what} is not an object.`);
  return json;
}

function listOf<Item>(json: readonly Item[] | undefined, what: string): readonly Item[] {
  if (!Array.isArray(json)) throw new Error(`There is no list of ${what}.`);
  return json as Item[];
}

function operandOf(json: unknown): Operand {
  const operand = objectOf<Operand>(json, "A side of a condition");
  for (const step of listOf(operand.conversions ?? [], "conversions")) {
    const { kind = "" } = objectOf<Chain[number]>(step, "A conversion");
    if (!Object.hasOwn(KINDS, kind)) throw new Error(`There is no conversion of the kind “${kind}”.`);
  }
  return { ...operand, columns: listOf(operand.columns, "columns") };
}

function conditionOf(json: unknown): Condition {
  const { left, right, test = NEW_CONDITION.test, ...rest } = objectOf<Condition>(json, "A condition");
  const { kind = "" } = objectOf<Test>(test, "A test");
  if (!Object.hasOwn(TESTS, kind)) throw new Error(`There is no test of the kind “${kind}”.`);
  return { ...rest, left: operandOf(left), right: operandOf(right), test };
}

function passOf(json: unknown): Pass {
  const { conditions, alike, pairing = "ONE_TO_ONE", ...rest } = objectOf<Pass>(json, "A pass");
  const filled = alike && { ...NEW_ALIKE, ...objectOf<Alike>(alike, "“alike”") };
  return {
    ...rest,
    pairing,
    conditions: conditions && listOf(conditions, "conditions").map(conditionOf),
    alike: filled && {
      ...filled,
      left: listOf(filled.left, "columns"),
      right: listOf(filled.right, "columns"),
    },
  };
}

/** Fills in what may be left out. It throws where the editor could not show them: the server checks the rest. */
export function rulesOf(json: unknown): Rules {
  const rules = objectOf<Rules>(json, "The file");
  return {
    formatVersion: 1,
    ...rules,
    passes: listOf(rules.passes, "passes").map(passOf),
    fields: listOf(rules.fields ?? [], "fields").map(conditionOf),
  };
}

function operandWords({ columns, conversions }: Operand): string {
  const names = columns.map((column) => `\`${column}\``).join(" + ");
  return conversions?.length ? `${names} (${chainWords(conversions)})` : names;
}

/** Names stand in backticks. */
export function conditionWords(condition: Condition): string {
  const [left, right] = [operandWords(condition.left), operandWords(condition.right)];
  const { kind, tolerance, seconds = 0, least = 0 } = condition.test;
  const unit = unitOf(seconds);
  return {
    equal: `${left} is ${right}`,
    within: `${left} is within ${tolerance} of ${right}`,
    window: `${left} is ${seconds ? `within ${count(seconds / unit.seconds, unit.name)} of` : "the same time as"} ${right}`,
    similar: `${left} is at least ${Math.round(least * 100)}% like ${right}`,
    sum: `${left} and ${right} add up to the same${tolerance ? `, within ${tolerance}` : ""}`,
  }[kind];
}

export const passWords = ({ conditions, alike }: Pass): string[] =>
  alike ? ["Their text is alike"] : (conditions ?? []).map(conditionWords);
