// Which of the master's attributes the grid shows.

import type { MasterAttributeFragment } from "../api/generated";

type Attribute = Pick<MasterAttributeFragment, "name" | "determinedBy">;

/** The address holds whichever list is shorter, so that five of 300 attributes make a short link. */
export interface ColumnChoice {
  readonly show: readonly string[];
  readonly hide: readonly string[];
  readonly hidesDerived: boolean;
}

/** A choice that leaves nothing, as an old link's may, shows everything. */
export function shownNames(attributes: readonly Attribute[], choice: ColumnChoice): string[] {
  const [show, hide] = [new Set(choice.show), new Set(choice.hide)];
  const shown = attributes
    .filter(({ name }) => (show.size === 0 || show.has(name)) && !hide.has(name))
    .filter(({ determinedBy }) => !choice.hidesDerived || determinedBy === null);
  return (shown.length > 0 ? shown : attributes).map(({ name }) => name);
}

export function listsFor(
  all: readonly string[],
  shown: readonly string[],
): { show: string[]; hide: string[] } {
  const wanted = new Set(shown);
  const hide = all.filter((name) => !wanted.has(name));
  return hide.length <= wanted.size ? { show: [], hide } : { show: [...wanted], hide: [] };
}
