import {
  ChangeDetectionStrategy,
  Component,
  computed,
  effect,
  inject,
  input,
  untracked,
} from "@angular/core";
import { DraftRowsDocument } from "../api/generated";
import { query } from "../api/query";
import { DataGrid } from "../grid/data-grid";
import { GridView } from "../grid/grid-view";
import { rowTable } from "../grid/table";
import { DraftSession } from "./draft-session";
import type { Review } from "./review";

/** A draft's rows, as they are written in the file. */
@Component({
  selector: "cv-draft-rows",
  imports: [DataGrid],
  template: `<cv-data-grid label="The file's rows" [query]="answer" [table]="table()" [view]="view" />`,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class DraftRows {
  readonly review = input.required<Review>();

  private readonly session = inject(DraftSession);
  protected readonly view = new GridView("rows-");
  protected readonly answer = query(DraftRowsDocument, () => ({
    id: this.session.id(),
    search: this.view.search(),
    ...this.view.window(),
  }));
  protected readonly table = computed(() => {
    const rows = this.answer.value()?.draft?.rows;
    return rows && rowTable(rows);
  });

  constructor() {
    // New reading options give new rows.
    const proposal = computed(() => this.review().proposal);
    effect(() => {
      proposal();
      untracked(() => this.answer.reload());
    });
  }
}
