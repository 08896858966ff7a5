// Where the estate's entities and relationships go. Those that only refer to others stand on the left, those
// that are only referred to on the right, and the rest between. Heights are in pixels, and widths in percent.

export const CARD_HEIGHT = 92;
const GAP = 12;
/** The room that lines take to pass between the middle column's cards. */
const LANE_HEIGHT = 8;

interface Named {
  readonly name: string;
}

export interface Link {
  readonly from: string;
  readonly to: string;
}

export interface Placed<Entity> {
  readonly entity: Entity;
  readonly left: number;
  readonly top: number;
  readonly isReferredTo: boolean;
}

export interface EstateLayout<Entity> {
  readonly height: number;
  readonly width: number;
  readonly related: readonly Placed<Entity>[];
  readonly lines: readonly (Link & { path: string })[];
  /** Those with no relationship to another of the entities given. */
  readonly apart: readonly Entity[];
}

interface Slot {
  readonly name: string;
  readonly isLane: boolean;
}

const curve = (x1: number, y1: number, x2: number, y2: number): string =>
  `C${(x1 + x2) / 2} ${y1} ${(x1 + x2) / 2} ${y2} ${x2} ${y2}`;

/** Brings up behind each entity those that relationships lead to from it, so that few lines run between pages. */
export function relatedTogether<Entity extends Named>(
  entities: readonly Entity[],
  links: readonly Link[],
): Entity[] {
  const neighbours = new Map(entities.map(({ name }) => [name, [] as string[]]));
  for (const { from, to } of links) {
    neighbours.get(from)?.push(to);
    neighbours.get(to)?.push(from);
  }
  const families = new Map<string, number>();
  for (const [family, { name }] of entities.entries()) {
    if (families.has(name)) continue;
    const members = new Set([name]);
    for (const member of members) {
      families.set(member, family);
      neighbours.get(member)?.forEach((neighbour) => members.add(neighbour));
    }
  }
  return entities.toSorted((a, b) => (families.get(a.name) ?? 0) - (families.get(b.name) ?? 0));
}

export function layOutEstate<Entity extends Named>(
  entities: readonly Entity[],
  all: readonly Link[],
): EstateLayout<Entity> {
  const names = entities.map(({ name }) => name);
  const present = all.filter(({ from, to }) => from !== to && names.includes(from) && names.includes(to));
  const links = [
    ...new Map(present.map(({ from, to }) => [JSON.stringify([from, to]), { from, to }])).values(),
  ];
  const [refer, referred] = [new Set(links.map(({ from }) => from)), new Set(links.map(({ to }) => to))];
  const columnOf = (name: string): number => (!referred.has(name) ? 0 : refer.has(name) ? 1 : 2);
  const related = entities.filter(({ name }) => refer.has(name) || referred.has(name));
  const cardsIn = (column: number): Slot[] =>
    related.filter(({ name }) => columnOf(name) === column).map(({ name }) => ({ name, isLane: false }));

  const hasMiddle = cardsIn(1).length > 0;
  const passes = ({ from, to }: Link): boolean => hasMiddle && columnOf(from) === 0 && columnOf(to) === 2;
  const lanes = [...new Set(links.filter(passes).map(({ to }) => to))].map((name) => ({
    name,
    isLane: true,
  }));
  const columns = [cardsIn(0), [...cardsIn(1), ...lanes], cardsIn(2)];
  const sizeOf = ({ isLane }: Slot): number => (isLane ? LANE_HEIGHT : CARD_HEIGHT);
  const stacked = (slots: Slot[]): number => slots.reduce((sum, slot) => sum + sizeOf(slot) + GAP, -GAP);
  const height = Math.max(0, ...columns.map(stacked));

  // From the right, each column is ordered by where its lines end, so that few cross.
  const [middles, laneMiddles] = [new Map<string, number>(), new Map<string, number>()];
  const endOf = (link: Link): number | undefined => (passes(link) ? laneMiddles : middles).get(link.to);
  const pull = ({ name, isLane }: Slot): number => {
    const ends = isLane ? [middles.get(name)] : links.filter(({ from }) => from === name).map(endOf);
    const known = ends.filter((end) => end !== undefined);
    return known.length > 0 ? known.reduce((sum, end) => sum + end) / known.length : height / 2;
  };
  for (const slots of columns.toReversed()) {
    const spare = (height - stacked(slots)) / slots.length;
    let top = spare / 2;
    for (const slot of slots.toSorted((a, b) => pull(a) - pull(b))) {
      (slot.isLane ? laneMiddles : middles).set(slot.name, Math.round(top + sizeOf(slot) / 2));
      top += sizeOf(slot) + GAP + spare;
    }
  }

  const [hasLeft, hasRight] = [cardsIn(0).length > 0, cardsIn(2).length > 0];
  const [width, lefts] =
    hasLeft && hasMiddle && hasRight ? [26, [0, 37, 74]] : [32, [0, hasLeft ? 68 : 6, 68]];
  const leftOf = (name: string): number => lefts[columnOf(name)] ?? 0;
  const pathOf = (link: Link): string => {
    const [x1, y1] = [leftOf(link.from) + width, middles.get(link.from) ?? 0];
    const [x2, y2] = [leftOf(link.to), middles.get(link.to) ?? 0];
    if (x2 < x1) {
      const start = y1 + (Math.sign(y2 - y1) * CARD_HEIGHT) / 4;
      return `M${x2} ${start}C${x2 - 4} ${start} ${x2 - 6} ${y2} ${x2} ${y2}`;
    }
    if (!passes(link)) return `M${x1} ${y1}${curve(x1, y1, x2, y2)}`;
    const [x, y] = [lefts[1] ?? 0, endOf(link) ?? 0];
    return `M${x1} ${y1}${curve(x1, y1, x, y)}H${x + width}${curve(x + width, y, x2, y2)}`;
  };
  return {
    height,
    width,
    related: related
      .map((entity) => ({
        entity,
        left: leftOf(entity.name),
        top: (middles.get(entity.name) ?? 0) - CARD_HEIGHT / 2,
        isReferredTo: referred.has(entity.name),
      }))
      .sort((a, b) => a.left - b.left || a.top - b.top),
    lines: links.map((link) => ({ ...link, path: pathOf(link) })),
    apart: entities.filter((entity) => !related.includes(entity)),
  };
}
