import { ChangeDetectionStrategy, Component, computed, inject, input } from "@angular/core";
import { Search } from "lucide";
import { type HitKind, SurveySearchDocument } from "../api/generated";
import { query } from "../api/query";
import { Report } from "../findings/report";
import { DataGrid } from "../grid/data-grid";
import { GridView } from "../grid/grid-view";
import { listTable } from "../grid/table";
import { Address } from "../ui/address";
import { Empty } from "../ui/empty";
import { number } from "../ui/format";

const KINDS: { id: HitKind | undefined; label: string }[] = [
  { id: undefined, label: "Both" },
  { id: "COLUMN", label: "Headers" },
  { id: "VALUE", label: "Values" },
];

/** Finds a header or a value in all of a survey's files. That is a pass over them, so it waits for Enter. */
@Component({
  selector: "cv-survey-search",
  imports: [DataGrid, Empty],
  template: `
    <form
      class="row"
      role="search"
      (submit)="$event.preventDefault(); view.narrow({ text: box.value.trim(), feed: null })"
    >
      <input
        #box
        class="input"
        type="search"
        autocomplete="off"
        spellcheck="false"
        aria-label="Column or value"
        placeholder="A column's name, or a value"
        [value]="text()"
      />
      <button class="button primary" type="submit">Search</button>
    </form>
    @if (text()) {
      <cv-data-grid
        openable
        label="Columns found"
        noun="column"
        [whenEmpty]="'Nothing was found for “' + text() + '”'"
        [searchable]="false"
        [query]="answer"
        [table]="table()"
        [view]="view"
        [selected]="report.feed()"
        (opened)="report.select($event)"
      >
        <div tabs class="segments" role="group" aria-label="Look in">
          @for (option of kinds; track option.label) {
            <button
              type="button"
              [attr.aria-pressed]="option.id === kind()"
              (click)="view.narrow({ in: option.id ?? null })"
            >
              {{ option.label }}
            </button>
          }
        </div>
      </cv-data-grid>
    } @else {
      <cv-empty class="card" heading="Find a column or a value in every feed" [icon]="Search">
        <p>
          Part of a header is enough. A value must be whole, but can be in any case, and in any spelling of a
          number or a date.
        </p>
      </cv-empty>
    }
  `,
  styles: `
    input {
      flex: 0 1 420px;
    }
  `,
  host: { class: "stack" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class SurveySearch {
  readonly survey = input.required<string>();

  protected readonly Search = Search;
  protected readonly kinds = KINDS;
  protected readonly report = inject(Report);
  protected readonly view = new GridView();
  protected readonly text = inject(Address).text("text");
  private readonly wanted = inject(Address).text("in");
  protected readonly kind = computed(() => KINDS.find(({ id }) => id === this.wanted())?.id);
  protected readonly answer = query(SurveySearchDocument, () =>
    this.text()
      ? { id: this.survey(), text: this.text(), kind: this.kind(), ...this.view.window() }
      : undefined,
  );
  protected readonly table = computed(() => {
    const page = this.answer.value()?.survey?.search;
    if (!page) return undefined;
    return listTable(page, ({ file }) => file, [
      { name: "File", wraps: true, cell: ({ file }) => file },
      { name: "Column", cell: ({ column }) => column },
      { name: "Found in", cell: ({ kind }) => (kind === "COLUMN" ? "Header" : "Values") },
      {
        name: "Rows",
        isNumeric: true,
        note: "Those with the value or, for a header, all",
        cell: ({ rowCount }) => number(rowCount),
      },
      { name: "First row", isNumeric: true, cell: ({ firstRow }) => (firstRow ? number(firstRow) : "") },
    ]);
  });
}
