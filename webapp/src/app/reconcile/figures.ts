// How a reconciliation's figures are written.

import { number, percent } from "../ui/format";

export const share = (fraction: number): string => percent(fraction, 1);

/** A share that is promised as a floor must never be rounded up. */
export const floorShare = (fraction: number): string =>
  fraction >= 1 ? "100%" : `${Math.floor(fraction * 1000 + 1e-9) / 10}%`;

/** Groups the digits of an exact decimal, which may be too long for a number. */
export const amount = (decimal: string): string =>
  decimal.replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));

export function oddsInWords(odds: number): string {
  if (odds <= 1e-12) return "less than 1 in a trillion";
  const [size, word] = (
    [
      [1e9, " billion"],
      [1e6, " million"],
    ] as const
  ).find(([size]) => 1 / odds >= size) ?? [1, ""];
  return `about 1 in ${number(Number((1 / odds / size).toPrecision(2)))}${word}`;
}
