import { type Conversion, KINDS } from "./conversion";

/** What is wrong with a step, so that it can be said beside the step. The server has the last word. */
export function stepFault(step: Conversion): string | undefined {
  for (const { key, label, control, otherwise } of KINDS[step.kind]?.settings ?? []) {
    const value = step[key];
    if (control === "flag" || control === "table") continue;
    if (value === undefined && otherwise === undefined) return `Fill in “${label}”.`;
    if (typeof value === "number" && !Number.isInteger(value)) return `“${label}” is a whole number.`;
  }
  const { kind, base, by, start, part, width, length, prefix, suffix } = step;
  if (base !== undefined && (base < 2 || base > 36)) return "A base is between 2 and 36.";
  if (by !== undefined && !/^-?\d+(\.\d+)?$/.test(by))
    return "Multiply by a plain number, such as 0.01 or -1.";
  if (start === 0 || part === 0) return "Places count from 1, or from -1 at the end.";
  if ((width ?? length ?? 0) < 0) return "A length cannot be negative.";
  if ((kind === "strip" || kind === "wrap") && !prefix && !suffix) return "Give a prefix or a suffix.";
  return undefined;
}
