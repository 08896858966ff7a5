// How a reconciliation's figures are written.

import { number } from "../ui/format";

/** Rounded down, as the server's sentences are: a score must never say more than is so. */
export const share = (fraction: number): string =>
  fraction > 0 && fraction < 0.001 ? "<0.1%" : `${Math.floor(fraction * 1000 + 1e-9) / 10}%`;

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
