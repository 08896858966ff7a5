// The settings as a form: each one's words, its range, and how it turns into text and back.

import type { AllSettingsFragment, SettingsInput } from "../api/generated";

export type SettingName = keyof AllSettingsFragment;

export interface Field {
  name: SettingName;
  label: string;
  about: string;
  /** A field that has none is a list of words. */
  range?: { min: number; max: number; step: 1 | "any"; unit: string };
}

const SHARE = { min: 0, max: 100, step: "any", unit: "%" } as const;
const WHOLE = { min: 0, max: 2 ** 31 - 1, step: 1, unit: "" } as const;

export const GROUPS: { heading: string; fields: Field[] }[] = [
  {
    heading: "Mappings",
    fields: [
      {
        name: "samePercent",
        label: "Agreement for the same column",
        about:
          "A column is the same as an attribute if at least this share of the rows that have both values agree.",
        range: SHARE,
      },
      {
        name: "sameNamePercent",
        label: "Agreement where the names are equal",
        about: "An equal name is evidence too, so less agreement is enough.",
        range: SHARE,
      },
      {
        name: "determinedPercent",
        label: "Rows that follow a dependency",
        about:
          "A column is determined by an attribute, as a desk is by its book, if at least this share of rows follow the rule.",
        range: SHARE,
      },
    ],
  },
  {
    heading: "Primary keys",
    fields: [
      {
        name: "nearKeyPercent",
        label: "Rows that a key must tell apart",
        about:
          "A key with a few repeats is still proposed if it reaches this share. Every row is kept either way.",
        range: SHARE,
      },
      {
        name: "keyColumns",
        label: "Most columns in a key",
        about: "Sets of columns are tried up to this size. Larger sets take longer to find.",
        range: { ...WHOLE, min: 1, max: 8 },
      },
      {
        name: "preferWords",
        label: "Words to prefer",
        about: "Between equally good keys, a header with one of these words wins. Separate them with commas.",
      },
      {
        name: "avoidWords",
        label: "Words to avoid",
        about: "Between equally good keys, a header with one of these words loses.",
      },
    ],
  },
  {
    heading: "Enumerations",
    fields: [
      {
        name: "enumerationPercent",
        label: "Distinct values as a share of rows",
        about: "A column is an enumeration if its distinct values number less than this share of its rows.",
        range: SHARE,
      },
      {
        name: "enumerationValues",
        label: "Number of distinct values",
        about: "It is one too if it has fewer distinct values than this.",
        range: WHOLE,
      },
    ],
  },
  {
    heading: "Sampling",
    fields: [
      {
        name: "samplePercent",
        label: "Sample size",
        about:
          "Candidates are first tried on this share of rows, kept within 2,000 to 10,000. What is proposed is confirmed on all rows.",
        range: SHARE,
      },
      { name: "seed", label: "Seed", about: "The same seed picks the same sample.", range: WHOLE },
    ],
  },
];

export const textOf = (value: AllSettingsFragment[SettingName]): string =>
  Array.isArray(value) ? value.join(", ") : String(value ?? "");

/** The settings that were typed. The others are left out, so that they stay as they are. */
export function settingsOf(typed: Partial<Record<SettingName, string>>): SettingsInput {
  const entries = GROUPS.flatMap(({ fields }) => fields).flatMap(({ name, range }) => {
    const text = typed[name];
    if (text === undefined) return [];
    return [[name, range ? Number(text) : text.split(/[\s,]+/).filter(Boolean)] as const];
  });
  return Object.fromEntries(entries);
}
