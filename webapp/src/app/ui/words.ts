// What the pages call the API's enumerations.

import type { ColumnType } from "../api/generated";

export const TYPE_NAMES: Record<ColumnType, string> = {
  NUMERIC: "Numeric",
  STRING: "String",
  DATE: "Date",
  ENUMERATION: "Enumeration",
};
