import type { ReviewColumn } from "./review";

/** Two ways to read a column's values, of which `chosen` is in use, if either is. */
export interface Spellings {
  label: string;
  chosen: string | null;
  options: [value: string, label: string][];
}

/** The choice of date order or decimal mark, for a column whose values leave room for one. */
export function spellingsOf(
  column: Pick<ReviewColumn, "type" | "dateOrder" | "decimalMark" | "preview">,
): Spellings | undefined {
  const has = (pattern: RegExp): boolean => !!column.preview?.samples.some((value) => pattern.test(value));
  // Dates whose order is open stay text until a person chooses one.
  const isDated = column.type === "DATE" && column.dateOrder !== null;
  if (isDated || has(/^\d\d?([-/.])\d\d?\1(\d\d){1,2}($|[ T])/)) {
    return {
      label: "Date order",
      chosen: column.dateOrder,
      options: [
        ["DAY_FIRST", "Day first"],
        ["MONTH_FIRST", "Month first"],
      ],
    };
  }
  // Only a comma, or a point before three digits, can be either a decimal mark or a group's.
  if (column.type === "NUMERIC" && (column.decimalMark || has(/,|\d\.\d{3}(?!\d)/))) {
    return {
      label: "Decimal mark",
      chosen: column.decimalMark ?? "POINT",
      options: [
        ["POINT", "Decimal point"],
        ["COMMA", "Decimal comma"],
      ],
    };
  }
  return undefined;
}
