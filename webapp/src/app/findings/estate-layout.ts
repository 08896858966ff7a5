// Where the estate's entities and relationships go. Each family of related entities is a diagram of its own,
// in which an entity stands to the left of those that it refers to. Heights are in pixels, and widths in percent.

export const CARD_HEIGHT = 92;
const GAP = 12;
/** The room that lines take to pass between a column's cards. */
const LANE_HEIGHT = 8;
/** A card's width, and the room for lines between two columns, against each other. */
const [CARD, GUTTER] = [5, 2];
/** A diagram of fewer columns has the cards of one of this many, and longer lines. */
const USUAL_COLUMNS = 3;

interface Named {
  readonly name: string;
}

export interface Link {
  readonly from: string;
  readonly to: string;
}

export interface Card<Entity> {
  readonly entity: Entity;
  readonly left: number;
  readonly top: number;
  /** Whether a relationship points at it from that side. From the right, it closes a circle. */
  readonly fromLeft: boolean;
  readonly fromRight: boolean;
}

export interface Diagram<Entity> {
  readonly height: number;
  readonly columnCount: number;
  readonly cardWidth: number;
  readonly cards: readonly Card<Entity>[];
  readonly lines: readonly (Link & { path: string })[];
}

/** A card, or the place where the lines to one card pass through an earlier column. */
interface Slot {
  readonly name: string;
  readonly column: number;
  readonly height: number;
  readonly next: Set<Slot>;
  middle: number;
}

/** The sets of entities that relationships tie together. They, and their members, keep the order given. */
export function familiesOf<Entity extends Named>(
  entities: readonly Entity[],
  links: readonly Link[],
): Entity[][] {
  const neighbours = new Map(entities.map(({ name }) => [name, [] as string[]]));
  for (const { from, to } of links.filter(({ from, to }) => neighbours.has(from) && neighbours.has(to))) {
    neighbours.get(from)?.push(to);
    neighbours.get(to)?.push(from);
  }
  const families = new Map<string, Entity[]>();
  for (const entity of entities) {
    if (!families.has(entity.name)) {
      const [family, members] = [[] as Entity[], new Set([entity.name])];
      for (const member of members) {
        families.set(member, family);
        neighbours.get(member)?.forEach((neighbour) => members.add(neighbour));
      }
    }
    families.get(entity.name)?.push(entity);
  }
  return [...new Set(families.values())];
}

/** Each entity's column, from 0 on the left. A link that would close a circle does not count. */
function columnsOf(names: readonly string[], links: readonly Link[]): Map<string, number> {
  const depths = new Map<string, number>();
  const depthOf = (name: string): number => {
    const known = depths.get(name);
    if (known !== undefined) return known;
    depths.set(name, -1);
    const depth = 1 + Math.max(-1, ...links.filter(({ from }) => from === name).map(({ to }) => depthOf(to)));
    depths.set(name, depth);
    return depth;
  };
  // Starting from the last leaves the first, which has most feeds, at the end of a circle.
  const deepest = Math.max(...names.toReversed().map(depthOf));
  return new Map(names.map((name) => [name, deepest - depthOf(name)]));
}

/** Orders each column by where its lines lead, so that few cross, and levels each slot with its first source. */
function arrange(columns: Slot[][]): void {
  const ranks = new Map<Slot, number>();
  const pull = ({ next }: Slot): number =>
    [...next].reduce((sum, slot) => sum + (ranks.get(slot) ?? 0) / next.size, 0);
  for (const slots of columns.toReversed()) {
    slots.sort((a, b) => pull(a) - pull(b)).forEach((slot, rank) => ranks.set(slot, rank));
  }
  for (const [column, slots] of columns.entries()) {
    let free = 0;
    for (const slot of slots) {
      const source = columns[column - 1]?.find(({ next }) => next.has(slot));
      slot.middle = Math.max(free + slot.height / 2, source?.middle ?? 0);
      free = slot.middle + slot.height / 2 + GAP;
    }
  }
}

export function layOutFamily<Entity extends Named>(
  family: readonly Entity[],
  all: readonly Link[],
): Diagram<Entity> {
  const names = family.map(({ name }) => name);
  const present = all.filter(({ from, to }) => from !== to && names.includes(from) && names.includes(to));
  const links = [
    ...new Map(present.map(({ from, to }) => [JSON.stringify([from, to]), { from, to }])).values(),
  ];
  const homes = columnsOf(names, links);
  const homeOf = (name: string): number => homes.get(name) ?? 0;
  const columns = Array.from({ length: Math.max(...homes.values()) + 1 }, (): Slot[] => []);
  const slotAt = (name: string, column: number): Slot => {
    const known = columns[column]?.find((slot) => slot.name === name);
    if (known) return known;
    const height = column === homeOf(name) ? CARD_HEIGHT : LANE_HEIGHT;
    const slot = { name, column, height, next: new Set<Slot>(), middle: 0 };
    columns[column]?.push(slot);
    return slot;
  };
  const placed = family.map((entity) => ({ entity, slot: slotAt(entity.name, homeOf(entity.name)) }));
  const pointsRight = ({ from, to }: Link): boolean => homeOf(from) < homeOf(to);
  const routes = links.map((link) => {
    const [first, last] = pointsRight(link) ? [link.from, link.to] : [link.to, link.from];
    const route = [slotAt(first, homeOf(first))];
    for (let column = homeOf(first) + 1; column <= homeOf(last); column++) {
      route.at(-1)?.next.add(slotAt(last, column));
      route.push(slotAt(last, column));
    }
    return { link, route };
  });
  arrange(columns);

  const columnCount = Math.max(columns.length, USUAL_COLUMNS);
  const unit = 100 / (columnCount * (CARD + GUTTER) - GUTTER);
  const pitch = (100 - CARD * unit) / Math.max(columns.length - 1, 1);
  const leftOf = ({ column }: Slot): number => column * pitch;
  const pathOf = (route: readonly Slot[]): string =>
    route
      .map((slot, step) => {
        const [x, y, before] = [leftOf(slot), slot.middle, route[step - 1]];
        if (!before) return `M${x + CARD * unit} ${y}`;
        const bend = x - (pitch - CARD * unit) / 2;
        return `C${bend} ${before.middle} ${bend} ${y} ${x} ${y}${route[step + 1] ? `h${CARD * unit}` : ""}`;
      })
      .join("");
  return {
    height: Math.max(...columns.flat().map(({ middle, height }) => middle + height / 2)),
    columnCount,
    cardWidth: CARD * unit,
    cards: placed
      .map(({ entity, slot }) => {
        const incoming = links.filter(({ to }) => to === entity.name);
        const [fromLeft, fromRight] = [incoming.some(pointsRight), !incoming.every(pointsRight)];
        return { entity, left: leftOf(slot), top: slot.middle - CARD_HEIGHT / 2, fromLeft, fromRight };
      })
      .sort((a, b) => a.top - b.top || a.left - b.left),
    lines: routes.map(({ link, route }) => ({ ...link, path: pathOf(route) })),
  };
}
