// Where a metric's points go. All positions are percentages, from the left and from the top.

import type { ChartedPointFragment as Point } from "../api/generated";

const FIGURE = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });
const SMALL_FIGURE = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const TICK = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 12 });

export const figure = (value: number): string => (Math.abs(value) < 1 ? SMALL_FIGURE : FIGURE).format(value);

/** What was expected is an estimate, so a large one has no decimals. */
export const estimate = (value: number): string => figure(Math.abs(value) < 10 ? value : Math.round(value));

/** A few round numbers, of which the first and the last enclose the values. */
export function ticksOf(values: readonly number[]): number[] {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  // A difference that is only a float's rounding is drawn as none.
  const isFlat = most - least <= Math.abs(most) * 1e-9;
  const isWhole = values.every(Number.isInteger);
  const rough = Math.max((isFlat ? Math.abs(most) / 10 || 1 : most - least) / 3, isWhole ? 1 : 0);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = ([1, 2, 5].find((times) => times * power >= rough) ?? 10) * power;
  const first = Math.floor(least / step) - Number(isFlat && least !== 0);
  const last = Math.ceil(most / step) + Number(isFlat);
  return Array.from({ length: last - first + 1 }, (_, tick) =>
    Number(((first + tick) * step).toPrecision(12)),
  );
}

export interface ChartLayout {
  ticks: { label: string; y: number }[];
  /** Each run has a column of the same width, with its point in the middle. */
  places: { point: Point; x: number; source: number; target: number; expected: number | null }[];
  lines: Record<"source" | "target", string>;
}

export function chartLayout(points: readonly Point[]): ChartLayout {
  const ticks = ticksOf(
    points.flatMap(({ source, target, expected }) => [source, target, expected ?? source]),
  );
  const [bottom, top] = [ticks[0] ?? 0, ticks.at(-1) ?? 1];
  const y = (value: number): number => (100 * (top - value)) / (top - bottom);
  const places = points.map((point, position) => ({
    point,
    x: (100 * (position + 0.5)) / points.length,
    source: y(point.source),
    target: y(point.target),
    expected: point.expected === null ? null : y(point.expected),
  }));
  const line = (side: "source" | "target"): string =>
    places.map((place) => `${place.x.toFixed(2)},${place[side].toFixed(2)}`).join(" ");
  return {
    ticks: ticks.map((value) => ({ label: top < 1e5 ? figure(value) : TICK.format(value), y: y(value) })),
    places,
    lines: { source: line("source"), target: line("target") },
  };
}
