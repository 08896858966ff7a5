import { ChangeDetectionStrategy, Component, computed, inject, input, untracked } from "@angular/core";
import { RouterLink } from "@angular/router";
import {
  type ComparedFragment,
  RowsInBothDocument,
  RowsOnlyInFirstDocument,
  RowsOnlyInSecondDocument,
} from "../api/generated";
import { type Query, query } from "../api/query";
import { DataGrid } from "../grid/data-grid";
import { GridView } from "../grid/grid-view";
import { rowTable } from "../grid/table";
import { Address } from "../ui/address";
import { CountPipe } from "../ui/pipes";
import { type Names, pairTable, type Request } from "./comparison";

type Part = "both" | "first" | "second";

/** The three tables of a comparison: the rows in both, only in the first, and only in the second. */
@Component({
  selector: "cv-compared-rows",
  imports: [CountPipe, DataGrid, RouterLink],
  template: `
    <cv-data-grid
      [label]="shown().label"
      [query]="shown().query"
      [whenEmpty]="shown().whenEmpty"
      [table]="table()"
      [view]="view"
    >
      <nav tabs class="segments" aria-label="Rows">
        @for (tab of tabs(); track tab.part) {
          <a
            routerLink="."
            queryParamsHandling="merge"
            [queryParams]="{ rows: tab.part === 'both' ? null : tab.part, page: null }"
            [attr.aria-current]="tab.part === part() || null"
          >
            {{ tab.name }} <span class="badge">{{ tab.count | count }}</span>
          </a>
        }
      </nav>
      @if (part() === "both") {
        <label tools class="check">
          <input
            #only
            type="checkbox"
            [checked]="differing() !== ''"
            (change)="view.narrow({ differing: only.checked ? 'only' : null })"
          />
          Only rows that differ
        </label>
      }
      @if (part() === "both" && compared().differingRows.totalCount > 0) {
        <small below class="quiet">
          A marked cell has the value of <b>{{ names()[0] }}</b> above that of
          <b class="other">{{ names()[1] }}</b>.
        </small>
      }
    </cv-data-grid>
  `,
  styles: `
    :host {
      --grid-height: calc(100dvh - 2 * var(--s5));
    }
    cv-data-grid {
      /* The page keeps its length as the rows change, so that it does not jump. */
      height: 640px;
    }
    .check {
      margin-left: var(--s2);
    }
    small {
      padding: 0 var(--s4) var(--s3);
    }
    b {
      color: var(--ink);
    }
    .other {
      color: var(--warn);
    }
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class ComparedRows {
  readonly request = input.required<Request>();
  readonly compared = input.required<ComparedFragment>();
  readonly names = input.required<Names>();

  protected readonly view = new GridView();
  private readonly rows = inject(Address).text("rows");
  protected readonly differing = inject(Address).text("differing");
  protected readonly part = computed((): Part => {
    const rows = this.rows();
    return rows === "first" || rows === "second" ? rows : "both";
  });

  private readonly asked = computed(() => ({
    ...this.request(),
    ...this.view.window(),
    search: this.view.search() || undefined,
  }));
  private readonly both = query(RowsInBothDocument, () =>
    this.part() === "both" ? { ...this.asked(), differing: this.differing() ? true : undefined } : undefined,
  );
  private readonly first = query(RowsOnlyInFirstDocument, () =>
    this.part() === "first" ? this.asked() : undefined,
  );
  private readonly second = query(RowsOnlyInSecondDocument, () =>
    this.part() === "second" ? this.asked() : undefined,
  );

  protected readonly tabs = computed(() => [
    { part: "both", name: "In both", count: this.compared().commonRows.totalCount },
    { part: "first", name: "Only in the first", count: this.compared().onlyLeftRows.totalCount },
    { part: "second", name: "Only in the second", count: this.compared().onlyRightRows.totalCount },
  ]);
  protected readonly shown = computed((): { label: string; query: Query; whenEmpty: string } => {
    const [first, second] = this.names();
    switch (this.part()) {
      case "both":
        return {
          label: "Rows in both",
          query: this.both,
          whenEmpty: this.differing() ? "No rows differ" : "No row is in both",
        };
      case "first":
        return {
          label: "Rows only in the first",
          query: this.first,
          whenEmpty: `Every row of ${first} is in ${second}`,
        };
      case "second":
        return {
          label: "Rows only in the second",
          query: this.second,
          whenEmpty: `Every row of ${second} is in ${first}`,
        };
    }
  });
  protected readonly table = computed(() => {
    const pairs = this.both.value()?.comparison.commonRows;
    if (pairs) return pairTable(pairs, this.compared(), this.names(), untracked(this.view.search));
    const rows = (this.first.value() ?? this.second.value())?.comparison.rows;
    return rows && rowTable(rows);
  });
}
