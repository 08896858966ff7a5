import { ChangeDetectionStrategy, Component, computed, inject, input } from "@angular/core";
import { type CheckKind, type ListedItemFragment, RunLinesDocument } from "../api/generated";
import { query } from "../api/query";
import { DataGrid } from "../grid/data-grid";
import { GridView } from "../grid/grid-view";
import { Address } from "../ui/address";
import { CountPipe } from "../ui/pipes";
import { reportTable } from "./report-table";

@Component({
  selector: "cv-report-lines",
  imports: [CountPipe, DataGrid],
  template: `
    <cv-data-grid
      label="Report"
      noun="line"
      [whenEmpty]="whenEmpty()"
      [query]="answer"
      [table]="table()"
      [view]="view"
    >
      @if (items().length > 1) {
        <select
          #choice
          tools
          class="input"
          [aria-label]="kind() === 'CUSTOM' ? 'Query' : 'Table'"
          (change)="view.narrow({ item: choice.value })"
        >
          <option value="" [selected]="!item()">All {{ kind() === "CUSTOM" ? "queries" : "tables" }}</option>
          @for (option of items(); track option.name) {
            <option [value]="option.name" [selected]="option.name === item()">{{ option.name }}</option>
          }
        </select>
      }
      <button
        tools
        class="button"
        type="button"
        [attr.aria-pressed]="!!only()"
        (click)="view.narrow({ only: only() ? null : 'violations' })"
      >
        Only violations
      </button>
      @if (omitted() > 0) {
        <p below class="caption">
          {{ omitted() | count: "more line is" : "more lines are" }} not listed. A report keeps 100,000
          violations and 10,000 other lines.
        </p>
      }
    </cv-data-grid>
  `,
  styles: `
    select {
      max-width: 220px;
    }
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class ReportLines {
  readonly run = input.required<string>();
  readonly kind = input.required<CheckKind>();
  readonly items = input.required<ListedItemFragment[]>();
  readonly omitted = input.required<number>();

  protected readonly view = new GridView();
  protected readonly item = inject(Address).text("item");
  protected readonly only = inject(Address).text("only");
  protected readonly answer = query(RunLinesDocument, () => ({
    id: this.run(),
    item: this.item() || undefined,
    search: this.view.search() || undefined,
    onlyViolations: this.only() !== "",
    ...this.view.window(),
  }));
  protected readonly table = computed(() => {
    const lines = this.answer.value()?.run?.report?.lines;
    return lines && reportTable(lines, this.kind());
  });
  protected readonly whenEmpty = computed(() => {
    const shown = this.items().filter(({ name }) => !this.item() || name === this.item());
    if (shown.every(({ isError }) => isError)) return "Nothing could be compared";
    return this.only() ? "There are no violations" : "Nothing that was compared differs";
  });
}
