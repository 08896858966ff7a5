import { Dialog } from "@angular/cdk/dialog";
import { CdkMenu, CdkMenuItem, CdkMenuTrigger } from "@angular/cdk/menu";
import {
  afterRenderEffect,
  booleanAttribute,
  ChangeDetectionStrategy,
  Component,
  computed,
  effect,
  type ElementRef,
  inject,
  input,
  output,
  signal,
  untracked,
  viewChild,
} from "@angular/core";
import { ArrowDown, ArrowUp, Braces, CornerDownRight, Download, KeyRound, SearchX } from "lucide";
import { Activity } from "../api/activity";
import type { Query } from "../api/query";
import { Bar } from "../ui/bar";
import { Empty } from "../ui/empty";
import { Icon } from "../ui/icon";
import { Loaded } from "../ui/loaded";
import { SearchBox } from "../ui/search-box";
import { contains, matches } from "../ui/text";
import type { CellCursor } from "./cell-cursor";
import type { GridView } from "./grid-view";
import { Pager } from "./pager";
import { QueryDialog } from "./query-dialog";
import { cellNotes, nextSort, type Table } from "./table";

/** Enough to overflow any window. Drawing all of 300 columns makes each page take a second. */
const COLUMNS_AT_ONCE = 60;

/**
 * The one grid for tables of data: search, sort, pages, export, and the query behind the view.
 * Content marked `tabs` stands before the search box, `tools` after it, `below` under it, and `wayOut` in an error.
 * It is at most `--grid-height` high, and scrolls within that.
 */
@Component({
  selector: "cv-data-grid",
  imports: [Bar, CdkMenu, CdkMenuItem, CdkMenuTrigger, Empty, Icon, Loaded, Pager, SearchBox],
  templateUrl: "./data-grid.html",
  styleUrl: "./data-grid.css",
  host: { class: "card" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class DataGrid {
  readonly label = input.required<string>();
  readonly query = input.required<Query>();
  readonly table = input.required<Table | undefined>();
  readonly view = input.required<GridView>();
  /** What one row is. */
  readonly noun = input("row");
  /** Where it is not the noun with an s. */
  readonly plural = input<string>();
  /** The heading for a table that has no rows, where no search is the cause. */
  readonly whenEmpty = input("There are no rows");
  readonly searchable = input(true, { transform: booleanAttribute });
  readonly sortable = input(false, { transform: booleanAttribute });
  /** Whether a row can be opened, by a click or by Enter. */
  readonly openable = input(false, { transform: booleanAttribute });
  readonly selected = input("");
  readonly opened = output<string>();
  /** Makes it a sheet, in which cells take the focus and can be edited. `table` is then the cursor's own. */
  readonly cursor = input<CellCursor>();

  protected readonly icons = { ArrowDown, ArrowUp, Braces, CornerDownRight, Download, KeyRound, SearchX };
  protected readonly activity = inject(Activity);
  private readonly dialog = inject(Dialog);
  private readonly scroller = viewChild<ElementRef<HTMLElement>>("scroller");

  private readonly scrolledTo = signal(COLUMNS_AT_ONCE);
  /** The marks change with the rows, not ahead of them. */
  private readonly search = computed(() => (this.table() ? untracked(this.view().search) : ""));
  /** The first column in which the first row has what was searched for, or -1. */
  private readonly foundAt = computed(() => {
    const search = this.search();
    const cells = search ? (this.table()?.rows[0]?.cells ?? []) : [];
    return cells.findIndex(({ value, other }) => [value, other].some((text) => contains(text ?? "", search)));
  });
  /** How many columns are drawn. Scrolling towards the last draws more. */
  private readonly reach = computed(() => Math.max(this.scrolledTo(), this.foundAt() + COLUMNS_AT_ONCE));

  protected readonly columns = computed(() =>
    (this.table()?.columns ?? []).slice(0, this.reach()).map((column) => {
      const sort = this.view().sort();
      const level = sort.find(({ attribute }) => attribute === column.name);
      return { ...column, order: level && (level.descending ? "descending" : "ascending") };
    }),
  );

  protected readonly rows = computed(() => {
    const search = this.search();
    return (this.table()?.rows ?? []).map(({ id, cells, isInserted }) => ({
      id,
      isInserted,
      cells: cells.slice(0, this.reach()).map((cell) => ({
        ...cell,
        ...cellNotes(cell),
        parts: matches(cell.value ?? "", search),
        otherParts: cell.other ? matches(cell.other, search) : [],
      })),
    }));
  });

  /** The one row that Tab stops at. The arrow keys reach the others. */
  protected readonly tabStop = computed(() =>
    Math.max(
      this.rows().findIndex(({ id }) => id === this.selected()),
      0,
    ),
  );

  protected readonly exports = computed(() => {
    const paths = this.table()?.exports;
    const formats = { CSV: paths?.csv, "Excel workbook": paths?.xlsx, Parquet: paths?.parquet };
    return Object.entries(formats).flatMap(([name, path]) => (path ? [{ name, path }] : []));
  });

  constructor() {
    effect(() => this.cursor()?.attach(() => this.scroller()?.nativeElement.querySelector("tbody")));
    effect(() => {
      this.query().variables();
      this.scroller()?.nativeElement.scrollTo({ top: 0 });
    });
    // A match in a column that is out of sight would look like no match.
    afterRenderEffect(() => {
      const scroller = this.scroller()?.nativeElement;
      const heading = scroller?.querySelectorAll("th")[this.foundAt()];
      if (!scroller || !heading?.previousElementSibling) return;
      const left = heading.offsetLeft - scroller.scrollLeft;
      const isInSight =
        left >= (scroller.querySelector("th")?.offsetWidth ?? 0) &&
        left + heading.offsetWidth <= scroller.clientWidth;
      if (!isInSight) scroller.scrollLeft = heading.offsetLeft + heading.offsetWidth - scroller.clientWidth;
    });
  }

  /** Gives the focus back to the selected row. */
  focus(): void {
    this.scroller()?.nativeElement.querySelector<HTMLElement>("tr[tabindex='0']")?.focus();
  }

  protected drawMore({ scrollLeft, scrollWidth, clientWidth }: HTMLElement): void {
    const isNearEnd = scrollLeft + 2 * clientWidth > scrollWidth;
    if (isNearEnd && this.reach() < (this.table()?.columns.length ?? 0))
      this.scrolledTo.set(this.reach() + COLUMNS_AT_ONCE);
  }

  protected sortBy(column: string, event: MouseEvent): void {
    this.view().setSort(nextSort(this.view().sort(), column, event.shiftKey));
  }

  protected open(id: string): void {
    // Dragging over a value to copy it is not a click on its row.
    if (this.openable() && getSelection()?.isCollapsed !== false) this.opened.emit(id);
  }

  protected step(event: Event, to: Element | null): void {
    if (this.cursor()) return;
    event.preventDefault();
    if (to instanceof HTMLElement) to.focus();
  }

  protected showQuery(): void {
    this.dialog.open(QueryDialog, { data: this.query(), ariaLabel: "The query behind this view" });
  }
}
