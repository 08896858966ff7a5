import { ChangeDetectionStrategy, Component, computed, inject, input, untracked } from "@angular/core";
import { RouterLink } from "@angular/router";
import { ArrowLeft } from "lucide";
import {
  VersionDifferenceDocument,
  VersionDifferenceRowsDocument,
  VersionNamesDocument,
} from "../api/generated";
import { query } from "../api/query";
import { DataGrid } from "../grid/data-grid";
import { GridView } from "../grid/grid-view";
import { rowTable } from "../grid/table";
import { Address } from "../ui/address";
import { Icon } from "../ui/icon";
import { Loaded } from "../ui/loaded";
import { CountPipe } from "../ui/pipes";
import { Difference } from "./difference";
import { changedCellTable } from "./wording";

const PARTS = [
  {
    name: "changed",
    table: "CHANGED_CELLS",
    field: "changedCells",
    label: "Changed cells",
    none: "No cell changed",
  },
  { name: "added", table: "ADDED_ROWS", field: "addedRows", label: "Added rows", none: "No row was added" },
  {
    name: "removed",
    table: "REMOVED_ROWS",
    field: "removedRows",
    label: "Removed rows",
    none: "No row was removed",
  },
] as const;

/** Any two versions of a dataset, as they were exported. */
@Component({
  selector: "cv-version-comparison",
  imports: [CountPipe, DataGrid, Difference, Icon, Loaded, RouterLink],
  template: `
    <header class="row">
      <a class="button" [routerLink]="[]" [queryParams]="{ tab: 'versions' }">
        <cv-icon [icon]="ArrowLeft" /> All versions
      </a>
      @for (side of sides(); track side.name) {
        <label class="check">
          {{ side.label }}
          <select #choice class="input" (change)="choose(side.name, choice.value)">
            @for (version of names.value()?.dataset?.versions?.nodes; track version.number) {
              <option [value]="version.number" [selected]="version.number === side.number">
                Version {{ version.number }} · {{ version.fileName }}
              </option>
            }
          </select>
        </label>
      }
    </header>
    <cv-loaded [query]="difference">
      @if (delta(); as delta) {
        <cv-data-grid
          [label]="part().label"
          [noun]="part().name === 'changed' ? 'cell' : 'row'"
          [whenEmpty]="part().none"
          [query]="rows"
          [table]="table()"
          [view]="view"
        >
          <nav tabs class="segments" aria-label="Changes">
            @for (option of parts; track option.name) {
              <a
                queryParamsHandling="merge"
                [routerLink]="[]"
                [queryParams]="{ rows: option.name, page: null }"
                [attr.aria-current]="option === part() || null"
              >
                {{ option.label }} <span class="badge">{{ delta[option.field] | count }}</span>
              </a>
            }
          </nav>
          <div below class="summary">
            <cv-difference [delta]="delta" />
            <small class="quiet">
              {{
                delta.key.length > 0
                  ? "Rows pair on " + delta.key.join(" + ")
                  : "With no key, whole rows are paired"
              }}
            </small>
          </div>
        </cv-data-grid>
      }
    </cv-loaded>
  `,
  styles: `
    select {
      max-width: min(300px, 28vw);
    }
    label {
      margin-left: var(--s2);
    }
    .summary {
      display: flex;
      flex: none;
      flex-wrap: wrap;
      justify-content: space-between;
      gap: var(--s1) var(--s4);
      max-height: 160px;
      padding: 0 var(--s4) var(--s3);
      overflow: auto;
    }
  `,
  host: { class: "stack" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class VersionComparison {
  readonly id = input.required<string>();
  readonly from = input.required<number>();
  readonly to = input.required<number>();

  protected readonly ArrowLeft = ArrowLeft;
  protected readonly parts = PARTS;
  protected readonly view = new GridView();
  private readonly wanted = inject(Address).text("rows");
  private readonly pair = computed(() => ({ id: this.id(), from: this.from(), to: this.to() }));
  protected readonly sides = computed(() => [
    { name: "from", label: "From", number: this.from() },
    { name: "to", label: "To", number: this.to() },
  ]);

  protected readonly names = query(VersionNamesDocument, () => ({ id: this.id() }));
  protected readonly difference = query(VersionDifferenceDocument, this.pair);
  protected readonly delta = computed(() => this.difference.value()?.dataset?.compareVersions.delta);
  /** By default, the first that has anything to show. */
  protected readonly part = computed(
    () =>
      PARTS.find(({ name }) => name === this.wanted()) ??
      PARTS.find(({ field }) => this.delta()?.[field]) ??
      PARTS[0],
  );
  protected readonly rows = query(
    VersionDifferenceRowsDocument,
    () =>
      this.delta() && {
        ...this.pair(),
        table: this.part().table,
        search: this.view.search(),
        ...this.view.window(),
      },
  );
  /** The headings change with the rows, not ahead of them. */
  protected readonly table = computed(() => {
    const rows = this.rows.value()?.dataset?.compareVersions.rows;
    if (!rows) return undefined;
    const [{ from, to }, { name }] = untracked(() => [this.pair(), this.part()] as const);
    return name === "changed" ? changedCellTable(rowTable(rows), from, to) : rowTable(rows);
  });

  protected choose(side: string, number: string): void {
    this.view.narrow({ [side]: number });
  }
}
