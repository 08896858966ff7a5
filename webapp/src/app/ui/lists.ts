/** A copy of a list in which one item has changed places with the one before (-1) or after (1) it. */
export function moved<Item>(items: readonly Item[], position: number, by: number): Item[] {
  return items.toSpliced(position, 1).toSpliced(position + by, 0, ...items.slice(position, position + 1));
}
