// The kinds of conversion: what each is called, what it can be set to, and how it reads in a sentence.

import { count } from "../ui/format";

export type LookupValues = Readonly<Record<string, string>>;

/** As the API's JSON has it. */
export interface Conversion {
  readonly kind: string;
  readonly unit?: string;
  readonly name?: string;
  readonly order?: string;
  readonly base?: number;
  readonly reversed?: boolean;
  readonly by?: string;
  readonly width?: number;
  readonly with?: string;
  readonly characters?: string;
  readonly prefix?: string;
  readonly suffix?: string;
  readonly start?: number;
  readonly length?: number;
  readonly separator?: string;
  readonly part?: number;
  readonly values?: LookupValues;
  readonly keepOthers?: boolean;
}

export type Chain = readonly Conversion[];

export interface Setting {
  readonly key: Exclude<keyof Conversion, "kind">;
  readonly label: string;
  readonly control: "text" | "letter" | "number" | "flag" | "choice" | "zone" | "table";
  readonly choices?: Readonly<Record<string, string>>;
  /** What leaving it empty means. Without this, it must be given. */
  readonly otherwise?: string;
}

interface Kind {
  readonly group: string;
  readonly label: string;
  readonly example: string;
  readonly settings?: readonly Setting[];
  readonly initial?: Omit<Conversion, "kind">;
  readonly words: (step: Conversion) => string;
}

const UNITS = {
  SECONDS: "Seconds since 1970",
  MILLISECONDS: "Milliseconds since 1970",
  MICROSECONDS: "Microseconds since 1970",
  NANOSECONDS: "Nanoseconds since 1970",
  EXCEL_DAYS: "Excel serial",
};
const ORDERS = { DAY_FIRST: "Day first", MONTH_FIRST: "Month first" };
const BASE: Setting[] = [{ key: "base", label: "Base", control: "number" }];
const BYTES: Setting[] = [{ key: "reversed", label: "First letter lowest", control: "flag" }];
const ENDS: Setting[] = [
  { key: "prefix", label: "Prefix", control: "text", otherwise: "none" },
  { key: "suffix", label: "Suffix", control: "text", otherwise: "none" },
];

const baseName = ({ base }: Conversion): string => (base === 16 ? "hex" : `base ${base}`);
const ends = ({ prefix, suffix }: Conversion): string =>
  [prefix && `a leading “${prefix}”`, suffix && `a trailing “${suffix}”`].filter(Boolean).join(" and ");

export const KINDS: Readonly<Record<string, Kind>> = {
  lookup: {
    group: "Tables",
    label: "Map of values",
    example: "LHR → EGLL",
    settings: [
      { key: "values", label: "Values", control: "table" },
      { key: "keepOthers", label: "Keep other values", control: "flag" },
    ],
    initial: { values: {} },
    words: ({ values }) => `through a table of ${count(Object.keys(values ?? {}).length, "value")}`,
  },
  epoch: {
    group: "Times",
    label: "Count to time",
    example: "Epoch, Excel serial",
    settings: [{ key: "unit", label: "Unit", control: "choice", choices: UNITS }],
    initial: { unit: "SECONDS" },
    words: ({ unit }) =>
      unit === "EXCEL_DAYS" ? "as an Excel serial" : `as ${unit?.toLowerCase()} since 1970`,
  },
  zone: {
    group: "Times",
    label: "Time zone",
    example: "Local time → UTC",
    settings: [{ key: "name", label: "Zone", control: "zone" }],
    initial: { name: "Europe/London" },
    words: ({ name }) => `in ${name} time`,
  },
  date: {
    group: "Times",
    label: "Text to date",
    example: "03/04/2025",
    settings: [{ key: "order", label: "Order", control: "choice", choices: ORDERS }],
    initial: { order: "DAY_FIRST" },
    words: ({ order }) => `as a date with the ${order === "DAY_FIRST" ? "day" : "month"} first`,
  },
  day: { group: "Times", label: "Day only", example: "Drops the time", words: () => "by its day" },
  fromBase: {
    group: "Numbers",
    label: "Hex to decimal",
    example: "FF → 255, or any base",
    settings: BASE,
    initial: { base: 16 },
    words: (step) => `in ${baseName(step)}`,
  },
  toBase: {
    group: "Numbers",
    label: "Decimal to hex",
    example: "255 → FF, or any base",
    settings: BASE,
    initial: { base: 16 },
    words: (step) => `turned into ${baseName(step)}`,
  },
  unpack: {
    group: "Numbers",
    label: "Unpack text",
    example: "1280265796 → LOND",
    settings: BYTES,
    words: () => "as text packed into a number",
  },
  pack: {
    group: "Numbers",
    label: "Pack text",
    example: "LOND → 1280265796",
    settings: BYTES,
    words: () => "packed into a number",
  },
  scale: {
    group: "Numbers",
    label: "Multiply",
    example: "By 0.01, or by -1",
    settings: [{ key: "by", label: "By", control: "text" }],
    initial: { by: "0.01" },
    words: ({ by }) => (by === "-1" ? "with the other sign" : `times ${by}`),
  },
  unsigned: { group: "Numbers", label: "Drop the sign", example: "-5 → 5", words: () => "without its sign" },
  upper: { group: "Text", label: "Capitals", example: "gbp → GBP", words: () => "in capitals" },
  lower: { group: "Text", label: "Small letters", example: "GBP → gbp", words: () => "in small letters" },
  simplify: {
    group: "Text",
    label: "Simplify",
    example: "No case or punctuation",
    words: () => "without case and punctuation",
  },
  pad: {
    group: "Text",
    label: "Pad",
    example: "79 → 0079",
    settings: [
      { key: "width", label: "Width", control: "number" },
      { key: "with", label: "With", control: "letter", otherwise: "0" },
    ],
    initial: { width: 8 },
    words: ({ width }) => `padded to ${width} characters`,
  },
  trim: {
    group: "Text",
    label: "Trim",
    example: "0079 → 79",
    settings: [{ key: "characters", label: "Leading", control: "text", otherwise: "spaces" }],
    initial: { characters: "0" },
    words: () => "without its padding",
  },
  strip: {
    group: "Text",
    label: "Remove an end",
    example: "Prefix or suffix: INV-7 → 7",
    settings: ENDS,
    words: (step) => `without ${ends(step)}`,
  },
  wrap: {
    group: "Text",
    label: "Add an end",
    example: "Prefix or suffix: 7 → INV-7",
    settings: ENDS,
    words: (step) => `with ${ends(step)}`,
  },
  substring: {
    group: "Text",
    label: "Substring",
    example: "Some of its characters",
    settings: [
      { key: "start", label: "From", control: "number" },
      { key: "length", label: "Length", control: "number", otherwise: "all" },
    ],
    initial: { start: 1 },
    words: ({ start, length }) => `from character ${start}${length === undefined ? "" : ` for ${length}`}`,
  },
  split: {
    group: "Text",
    label: "Split",
    example: "INV/25/7 → 7",
    settings: [
      { key: "separator", label: "At", control: "text" },
      { key: "part", label: "Part", control: "number" },
    ],
    initial: { separator: "/", part: -1 },
    words: ({ part, separator }) =>
      `by its ${part === -1 ? "last part" : `part ${part}`} between “${separator}”`,
  },
  digits: { group: "Text", label: "Digits only", example: "No. 12-3 → 123", words: () => "by its digits" },
};

/** The API types a chain only as JSON. */
export const chainOf = (json: unknown): Chain => (Array.isArray(json) ? (json as Chain) : []);

export const chainWords = (json: unknown): string =>
  chainOf(json)
    .map((step) => KINDS[step.kind]?.words(step) ?? step.kind)
    .join(", ");

/** A sentence on a mapping's conversions, unless its reason has one already. */
export const chainNote = ({ conversions, reason }: { conversions: unknown; reason: string }): string =>
  reason.includes("It is read ") ? "" : `It is read ${chainWords(conversions)}.`;
