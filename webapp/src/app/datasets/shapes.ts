import type { Shape } from "../api/generated";

export const SHAPE_NAMES: Record<Shape, string> = {
  ONE_TO_ONE: "One row to one record",
  ONE_TO_MANY: "One row to many records",
  MANY_TO_ONE: "Many rows to one record",
  MANY_TO_MANY: "Many rows to many records",
};
