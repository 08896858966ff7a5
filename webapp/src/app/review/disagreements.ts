import {
  afterRenderEffect,
  ChangeDetectionStrategy,
  Component,
  computed,
  effect,
  ElementRef,
  inject,
  input,
  untracked,
} from "@angular/core";
import { DraftDisagreementsDocument } from "../api/generated";
import { query } from "../api/query";
import { DataGrid } from "../grid/data-grid";
import { GridView } from "../grid/grid-view";
import { rowTable } from "../grid/table";
import { DraftSession } from "./draft-session";
import type { ReviewColumn } from "./review";

/** The rows that speak against a column's mapping. */
@Component({
  selector: "cv-disagreements",
  imports: [DataGrid],
  template: `
    <cv-data-grid
      whenEmpty="No row disagrees"
      [label]="'Rows of ' + column().name + ' that disagree'"
      [searchable]="false"
      [query]="answer"
      [table]="table()"
      [view]="view"
    >
      <h3 tools>
        Rows where {{ column().name }} disagrees with {{ column().mapping.attributes.join(" + ") }}
      </h3>
    </cv-data-grid>
  `,
  styles: `
    :host {
      --grid-height: 380px;
      display: block;
      scroll-margin: var(--s4);
    }
    h3 {
      padding-left: var(--s1);
    }
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class Disagreements {
  readonly column = input.required<ReviewColumn>();

  private readonly session = inject(DraftSession);
  protected readonly view = new GridView("against-");
  protected readonly answer = query(DraftDisagreementsDocument, () => ({
    id: this.session.id(),
    column: this.column().id,
    ...this.view.window(),
  }));
  protected readonly table = computed(() => {
    const rows = this.answer.value()?.draft?.disagreements;
    if (!rows) return undefined;
    const table = rowTable(rows);
    const headings: Record<string, string> = {
      row: "Row",
      key: "Record's key",
      value: "In this file",
      expected: "Expected",
    };
    return { ...table, columns: table.columns.map(({ name }) => ({ name: headings[name] ?? name })) };
  });

  constructor() {
    const host = inject<ElementRef<HTMLElement>>(ElementRef).nativeElement;
    // A new join or type gives other rows.
    const evidence = computed(() => JSON.stringify(this.column().mapping));
    effect(() => {
      evidence();
      untracked(() => this.answer.reload());
    });
    const isLoaded = computed(() => this.table() !== undefined);
    afterRenderEffect(() => isLoaded() && host.scrollIntoView({ block: "nearest" }));
  }
}
