import { computed, inject, type Signal } from "@angular/core";
import type { Sort } from "../api/generated";
import { Address, type Parameters } from "../ui/address";

const PAGE_SIZES = [25, 50, 100, 250];
const DEFAULT_SIZE = 50;
/** Keeps a typed page number's offset within GraphQL's 32 bits. */
const LAST_PAGE = 8_000_000;

/** A grid's search, sort and page, kept in the address. Create it where `inject` may be called. */
export class GridView {
  readonly search: Signal<string>;
  readonly sort: Signal<Sort[]>;
  readonly page: Signal<number>;
  readonly size: Signal<number>;
  /** The sizes on offer, smallest first. */
  readonly sizes: readonly number[];
  /** The arguments that ask a list for this page. */
  readonly window = computed(() => ({ first: this.size(), offset: (this.page() - 1) * this.size() }));

  private readonly address: Address;
  private readonly usualSize: number;

  /** Two grids of one page differ in the prefix of their parameters. */
  constructor(
    private readonly prefix = "",
    { usualSize = DEFAULT_SIZE, address = inject(Address) } = {},
  ) {
    this.address = address;
    this.usualSize = usualSize;
    this.sizes = [...new Set([usualSize, ...PAGE_SIZES])].sort((a, b) => a - b);
    const sort = this.address.list(`${prefix}sort`);
    const page = this.address.text(`${prefix}page`);
    const size = this.address.text(`${prefix}size`);
    this.search = this.address.text(`${prefix}search`);
    this.sort = computed(() =>
      sort().map((level) => ({
        attribute: level.replace(/^(up|down):/, ""),
        descending: level.startsWith("down:"),
      })),
    );
    this.page = computed(() => Math.min(Math.max(Math.trunc(Number(page())) || 1, 1), LAST_PAGE));
    this.size = computed(() => PAGE_SIZES.find((known) => String(known) === size()) ?? usualSize);
  }

  /** This page of a list that is all in hand. */
  slice<Item>(items: readonly Item[]): Item[] {
    const { first, offset } = this.window();
    return items.slice(offset, offset + first);
  }

  setSearch(search: string): void {
    this.narrow({ search }, { replace: this.search() !== "" });
  }

  setSort(sort: readonly Sort[]): void {
    this.narrow({ sort: sort.map((level) => `${level.descending ? "down" : "up"}:${level.attribute}`) });
  }

  setSize(size: number): void {
    this.narrow({ size: size === this.usualSize ? null : size });
  }

  setPage(page: number): void {
    this.narrow({ page: page > 1 ? page : null });
  }

  /** Changes parameters that decide which rows there are, such as a filter, and goes back to the first page. */
  narrow(changes: Parameters, options?: { replace: boolean }): void {
    const entries = Object.entries({ page: null, ...changes });
    this.address.set(
      Object.fromEntries(entries.map(([name, value]) => [this.prefix + name, value])),
      options,
    );
  }
}
