import { CdkMenu, CdkMenuItem, CdkMenuTrigger } from "@angular/cdk/menu";
import {
  ChangeDetectionStrategy,
  Component,
  computed,
  effect,
  ElementRef,
  inject,
  input,
  linkedSignal,
} from "@angular/core";
import { ChevronDown, SearchX } from "lucide";
import type { ColumnChanges } from "../api/generated";
import { GridView } from "../grid/grid-view";
import { Pager } from "../grid/pager";
import { Address } from "../ui/address";
import { Empty } from "../ui/empty";
import { Icon } from "../ui/icon";
import { CountPipe } from "../ui/pipes";
import { SearchBox } from "../ui/search-box";
import { ColumnRow } from "./column-row";
import { DraftSession } from "./draft-session";
import type { MasterAttribute } from "./mapping-picker";
import { AS_SUGGESTED, confirmed, FILTERS, isFound, type Review, type ReviewColumn, toggled } from "./review";

/** About as many characters as the box for a name shows at its usual width. */
const SHORT_NAME = 22;

type Change = Omit<ColumnChanges, "id">;

const BULK_ACTIONS: { label: string; change: (column: ReviewColumn) => Change }[] = [
  { label: "Confirm as they are", change: (column) => ({ type: column.type, mapping: confirmed(column) }) },
  { label: "Add as new", change: () => ({ mapping: { kind: "NEW" } }) },
  { label: "Skip", change: () => ({ mapping: { kind: "SKIP" } }) },
  { label: "Go back to the suggestions", change: () => AS_SUGGESTED },
];

@Component({
  selector: "cv-column-list",
  imports: [CdkMenu, CdkMenuItem, CdkMenuTrigger, ColumnRow, CountPipe, Empty, Icon, Pager, SearchBox],
  templateUrl: "./column-list.html",
  styleUrl: "./column-list.css",
  host: { class: "card", "[class.long-names]": "hasLongNames()" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class ColumnList {
  readonly review = input.required<Review>();
  readonly attributes = input.required<readonly MasterAttribute[]>();

  protected readonly icons = { ChevronDown, SearchX };
  protected readonly bulkActions = BULK_ACTIONS;
  protected readonly session = inject(DraftSession);
  protected readonly view = new GridView();
  private readonly address = inject(Address);
  protected readonly filter = this.address.text("show");
  protected readonly opened = this.address.text("against");

  /** A column that was just edited stays listed, so that the rows do not move under the pointer. */
  private readonly touched = linkedSignal({
    source: () => [this.filter(), this.view.search()],
    computation: (): ReadonlySet<string> => new Set(),
  });

  protected readonly hasLongNames = computed(() =>
    this.review().columns.some(({ id }) => id.length > SHORT_NAME),
  );
  protected readonly chips = computed(() =>
    Object.entries(FILTERS)
      .map(([name, { label, test }]) => ({ name, label, count: this.review().columns.filter(test).length }))
      .filter(({ name, count }) => count > 0 || name === this.filter()),
  );
  private readonly matching = computed(() =>
    this.review().columns.filter(
      (column) => isFound(column, this.view.search()) && (FILTERS[this.filter()]?.test(column) ?? true),
    ),
  );
  protected readonly listed = computed(() => {
    const matching = new Set(this.matching());
    return this.review().columns.filter((column) => matching.has(column) || this.touched().has(column.id));
  });
  protected readonly page = computed(() => {
    const { first, offset } = this.view.window();
    return this.listed().slice(offset, offset + first);
  });

  constructor() {
    // The pager is at the foot of the list, and the next page is read from its head.
    const host = inject<ElementRef<HTMLElement>>(ElementRef).nativeElement;
    effect(() => {
      this.view.page();
      if (host.getBoundingClientRect().top < 0) host.scrollIntoView();
    });
  }

  protected change({ id }: ReviewColumn, change: Change): void {
    this.edit([{ id, ...change }]);
  }

  protected changeAll(change: (column: ReviewColumn) => Change): void {
    this.edit(this.listed().map((column) => ({ id: column.id, ...change(column) })));
  }

  protected toggleKey({ id }: ReviewColumn): void {
    const review = this.session.review();
    if (review) this.session.edit({ key: toggled(review.key, id) });
  }

  protected toggleDisagreements({ id }: ReviewColumn): void {
    this.address.set({ against: this.opened() === id ? null : id, "against-page": null }, { replace: true });
  }

  private edit(columns: ColumnChanges[]): void {
    this.touched.update((touched) => new Set([...touched, ...columns.map(({ id }) => id)]));
    this.session.edit({ columns });
  }
}
