// An entity's feeds, with those that can go gathered round those that stay.

import type { MappedFeedFragment as Feed } from "../api/generated";

export const ROW_HEIGHT = 68;
export const ARC_WIDTH = 88;
/** With more rows than this, only each feed's largest overlap is drawn until one is pointed at. */
const FEW_ROWS = 6;

export interface Group {
  /** Undefined for the feeds from which no chain of holders leads to one that stays. */
  readonly keeper: Feed | undefined;
  readonly going: readonly Feed[];
}

export interface Arc {
  readonly ends: readonly string[];
  readonly path: string;
  /** Of the smaller feed's cells. */
  readonly share: number;
  readonly isMain: boolean;
}

/** A path's last part, and the folders before it. */
export function splitPath(path: string): { file: string; folder: string } {
  const slash = path.lastIndexOf("/");
  return { file: path.slice(slash + 1), folder: path.slice(0, Math.max(slash, 0)) };
}

/** The largest groups come first. A feed whose listed holders all go follows the largest of them. */
export function groupFeeds(feeds: readonly Feed[]): Group[] {
  const homes = new Map(feeds.filter((feed) => !feed.canRetire).map((feed) => [feed.name, feed]));
  const groups = new Map<Feed | undefined, Feed[]>([...homes.values()].map((keeper) => [keeper, []]));
  let waiting = feeds.filter(({ canRetire }) => canRetire);
  for (;;) {
    // A whole round is settled at once, so that a holder that stays always comes before one that goes.
    const settled = waiting.flatMap((feed) => {
      const keeper = feed.holders.map(({ name }) => homes.get(name)).find(Boolean);
      return keeper ? [{ feed, keeper }] : [];
    });
    if (settled.length === 0) break;
    for (const { feed, keeper } of settled) {
      homes.set(feed.name, keeper);
      groups.get(keeper)?.push(feed);
    }
    waiting = waiting.filter(({ name }) => !homes.has(name));
  }
  const sorted = [...groups]
    .map(([keeper, going]) => ({ keeper, going }))
    .sort((a, b) => b.going.length - a.going.length);
  return waiting.length > 0 ? [...sorted, { keeper: undefined, going: waiting }] : sorted;
}

/** The overlaps between the feeds that stay in these rows. */
export function arcsOf(groups: readonly Group[]): Arc[] {
  const arcs = new Map<string, Arc>();
  for (const [row, { keeper }] of groups.entries()) {
    for (const [rank, holder] of keeper?.holders.entries() ?? []) {
      const otherRow = groups.findIndex((group) => group.keeper?.name === holder.name);
      const other = groups[otherRow]?.keeper;
      if (!keeper || !other) continue;
      const [top, bottom] = [Math.min(row, otherRow), Math.max(row, otherRow)];
      const [from, to] = [(top + 0.5) * ROW_HEIGHT, (bottom + 0.5) * ROW_HEIGHT];
      const bend = Math.round(
        ARC_WIDTH * (1 - 1.25 * Math.sqrt((bottom - top) / Math.max(groups.length, 4))),
      );
      const path = `M${ARC_WIDTH} ${from}C${bend} ${from} ${bend} ${to} ${ARC_WIDTH} ${to}`;
      arcs.set(path, {
        ends: [keeper.name, other.name],
        path,
        share: Math.min(holder.cellCount / Math.min(keeper.cellCount, other.cellCount), 1),
        isMain: groups.length <= FEW_ROWS || rank === 0 || !!arcs.get(path)?.isMain,
      });
    }
  }
  return [...arcs.values()];
}
