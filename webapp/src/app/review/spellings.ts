import type { ColumnChanges } from "../api/generated";
import type { ReviewColumn } from "./review";

/** Two ways to read a column's values, of which one may be in use. */
export interface Spellings {
  label: string;
  options: { label: string; isChosen: boolean; change: Omit<ColumnChanges, "id"> }[];
}

const OPEN_DATE = /^\d\d?([-/.])\d\d?\1(\d\d){1,2}($|[ T])/;
/** Only a comma, or a point before three digits, can be either a decimal mark or a group's. */
const OPEN_NUMBER = /^\W{0,2}\d[\d.,' ]*(,\d+|\.\d{3})\W{0,2}$/;

/** The choice of date order or decimal mark, for a column whose values leave room for one. */
export function spellingsOf(
  column: Pick<ReviewColumn, "type" | "dateOrder" | "decimalMark" | "preview">,
): Spellings | undefined {
  const has = (pattern: RegExp): boolean => !!column.preview?.samples.some((value) => pattern.test(value));
  // Dates whose order is open stay text until a person chooses one.
  if ((column.type === "DATE" && column.dateOrder) || has(OPEN_DATE)) {
    const options = (["DAY_FIRST", "MONTH_FIRST"] as const).map((dateOrder) => ({
      label: dateOrder === "DAY_FIRST" ? "Day first" : "Month first",
      isChosen: column.type === "DATE" && column.dateOrder === dateOrder,
      change: { type: "DATE", dateOrder } as const,
    }));
    return { label: "Date order", options };
  }
  if (column.type !== "DATE" && column.type !== "STRING" && (column.decimalMark || has(OPEN_NUMBER))) {
    const options = (["POINT", "COMMA"] as const).map((decimalMark) => ({
      label: decimalMark === "POINT" ? "Decimal point" : "Decimal comma",
      isChosen: (column.decimalMark ?? "POINT") === decimalMark,
      change: { decimalMark },
    }));
    return { label: "Decimal mark", options };
  }
  return undefined;
}
