// Where the lineage diagram's cards and lines go. The master stands in the middle with datasets on both
// sides, which halves the height. Heights are in pixels, and a line's width is 100 whatever the window's.

import { type Attribute, type Column, type Dataset, isOf, type Mapped } from "./model";

export const ROW = 26;
export const HEAD = 36;
const FOOT = 6;
const GAP = 16;
/** Past this many columns, lines run too steeply to follow, so cards show only their datasets' names. */
const MOST_COLUMNS = 80;
/** More would run far below the master, and their lines would hide each other. */
const MOST_DATASETS = 30;
/** Where not all can be drawn, a few that can be followed say more than a crowd. */
const FIRST_DATASETS = 8;

export interface Card {
  readonly dataset: Dataset;
  readonly top: number;
  /** In the order of their attributes, so that few lines cross. */
  readonly columns: readonly Column[];
}

export interface Line extends Mapped {
  readonly attribute: Attribute;
  readonly path: string;
}

export interface Side {
  readonly cards: readonly Card[];
  readonly lines: readonly Line[];
}

export interface Layout {
  readonly height: number;
  readonly masterTop: number;
  readonly isFolded: boolean;
  /** How many datasets with columns among these attributes are not drawn. */
  readonly undrawn: number;
  readonly sides: readonly Side[];
}

interface Group {
  readonly dataset: Dataset;
  readonly columns: Column[];
  readonly ends: (Mapped & { attribute: Attribute; row: number })[];
}

export function layOut(attributes: readonly Attribute[], datasets: readonly Dataset[], only: string): Layout {
  const ends = attributes
    .flatMap((attribute, row) => attribute.mapped.map((mapped) => ({ ...mapped, attribute, row })))
    .filter(({ column }) => isOf(column, only));
  const present = new Set(ends.map(({ column }) => column.dataset));
  const drawn = datasets
    .filter((dataset) => present.has(dataset))
    .slice(0, present.size > MOST_DATASETS ? FIRST_DATASETS : undefined);
  const groups = drawn.map((dataset): Group => {
    const own = ends.filter(({ column }) => column.dataset === dataset);
    const byFilling = own.toSorted((a, b) => Number(b.fills) - Number(a.fills));
    return { dataset, ends: own, columns: [...new Set(byFilling.map((end) => end.column))] };
  });
  const isFolded = groups.length > 2 && groups.flatMap(({ columns }) => columns).length > MOST_COLUMNS;
  const heightOf = ({ columns }: Group): number => (isFolded ? HEAD : HEAD + columns.length * ROW + FOOT);
  const stacked = (side: Group[]): number => side.reduce((sum, group) => sum + heightOf(group) + GAP, -GAP);

  const [left, right]: [Group[], Group[]] = [[], []];
  for (const group of groups) (stacked(left) <= stacked(right) ? left : right).push(group);
  const masterHeight = HEAD + attributes.length * ROW + FOOT;
  const height = Math.max(masterHeight, stacked(left), stacked(right));
  const masterTop = Math.round((height - masterHeight) / 2);
  const middleOf = (top: number, row: number): number => top + HEAD + (row + 0.5) * ROW;

  const sides = [left, right].map((side) => {
    const [cards, lines]: [Card[], Line[]] = [[], []];
    let free = 0;
    for (const [position, group] of side.entries()) {
      const meanRow = group.ends.reduce((sum, { row }) => sum + row, 0) / group.ends.length;
      // Open cards stand level with their attributes, as far as their neighbours allow. Folded ones spread out.
      const wanted = isFolded
        ? ((position + 0.5) / side.length) * height - HEAD / 2
        : middleOf(masterTop, meanRow) - middleOf(0, (group.columns.length - 1) / 2);
      const top = Math.round(Math.max(free, Math.min(wanted, height - stacked(side.slice(position)))));
      free = top + heightOf(group) + GAP;
      cards.push({ dataset: group.dataset, top, columns: isFolded ? [] : group.columns });
      for (const end of group.ends) {
        const from = isFolded ? top + HEAD / 2 : middleOf(top, group.columns.indexOf(end.column));
        const to = middleOf(masterTop, end.row);
        lines.push({ ...end, path: `M0 ${from}C50 ${from} 50 ${to} 100 ${to}` });
      }
    }
    return { cards, lines };
  });
  return { height, masterTop, isFolded, undrawn: present.size - drawn.length, sides };
}
