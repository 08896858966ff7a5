// The master's filters: which tests suit a type, and how a filter is written in words and in the address.

import type { ColumnType, Operator } from "../api/generated";

export interface Condition {
  readonly attribute: string;
  readonly operator: Operator;
  readonly values: string[];
}

type Wording = Partial<Record<Operator, string>>;

const EQUALITY: Wording = { EQUALS: "is", NOT_EQUALS: "is not" };
const PRESENCE: Wording = { EMPTY: "is empty", NOT_EMPTY: "has a value" };
const TEXT: Wording = { CONTAINS: "contains", STARTS_WITH: "starts with", IS: "is written exactly" };
const AMOUNT: Wording = {
  GREATER: "is more than",
  GREATER_OR_EQUAL: "is at least",
  LESS: "is less than",
  LESS_OR_EQUAL: "is at most",
};
const TIME: Wording = {
  GREATER: "is after",
  GREATER_OR_EQUAL: "is on or after",
  LESS: "is before",
  LESS_OR_EQUAL: "is on or before",
};
const ALL: Wording = { ...EQUALITY, ...TEXT, ...AMOUNT, ...PRESENCE };
const BY_TYPE: Record<ColumnType, Wording> = {
  STRING: { ...EQUALITY, ...TEXT, ...PRESENCE },
  NUMERIC: { ...EQUALITY, ...AMOUNT, ...PRESENCE },
  DATE: { ...EQUALITY, ...TIME, ...PRESENCE },
  // An enumeration may hold text or numbers.
  ENUMERATION: ALL,
};

export const operatorsFor = (type: ColumnType): { operator: Operator; words: string }[] =>
  Object.entries(BY_TYPE[type]).map(([operator, words]) => ({ operator: operator as Operator, words }));

export const takesValue = (operator: Operator): boolean => !Object.hasOwn(PRESENCE, operator);

export const testInWords = (operator: Operator, type: ColumnType = "STRING"): string =>
  BY_TYPE[type][operator] ?? ALL[operator] ?? operator;

/** A second "is" on one attribute widens the first, because both together could never hold. */
export function withCondition(conditions: readonly Condition[], added: Condition): Condition[] {
  const { attribute, operator } = added;
  const position = conditions.findIndex((old) => old.attribute === attribute && old.operator === operator);
  const old = conditions[position];
  if (!old) return [...conditions, added];
  if (operator === "CONTAINS")
    return old.values[0] === added.values[0] ? [...conditions] : [...conditions, added];
  const isList = operator === "IS" || Object.hasOwn(EQUALITY, operator);
  const values = isList ? [...new Set([...old.values, ...added.values])] : added.values;
  return conditions.with(position, { ...added, values });
}

/** Such as `Currency:equals:EUR:USD`. */
export const writeCondition = ({ attribute, operator, values }: Condition): string =>
  [attribute, operator.toLowerCase(), ...values]
    .map((part) => part.replace(/[%:]/g, encodeURIComponent))
    .join(":");

/** Reads the address's filters, and passes over any that has no known test. */
export const readConditions = (written: readonly string[]): Condition[] =>
  written.flatMap((text) => {
    const parts = text.split(":").map((part) => part.replace(/%25|%3A/g, decodeURIComponent));
    const [attribute = "", test = "", ...values] = parts;
    const operator = test.toUpperCase();
    return Object.hasOwn(ALL, operator) ? [{ attribute, operator: operator as Operator, values }] : [];
  });
