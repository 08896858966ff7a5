// The tabs of a dataset's page that are tables.

import { ChangeDetectionStrategy, Component, computed, input } from "@angular/core";
import { DatasetDetailsDocument, DatasetRejectsDocument } from "../api/generated";
import { query } from "../api/query";
import { DataGrid } from "../grid/data-grid";
import { GridView } from "../grid/grid-view";
import { rowTable, type Table } from "../grid/table";

@Component({
  selector: "cv-dataset-details",
  imports: [DataGrid],
  template: `
    <cv-data-grid label="Details" sortable [query]="answer" [table]="table()" [view]="view">
      <span tools class="quiet">Rows that the master does not hold in full.</span>
    </cv-data-grid>
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class DatasetDetails {
  readonly id = input.required<string>();

  protected readonly view = new GridView();
  protected readonly answer = query(DatasetDetailsDocument, () => ({
    id: this.id(),
    search: this.view.search(),
    sort: this.view.sort(),
    ...this.view.window(),
  }));
  protected readonly table = computed(() => {
    const details = this.answer.value()?.dataset?.details;
    return details && rowTable(details);
  });
}

@Component({
  selector: "cv-dataset-rejects",
  imports: [DataGrid],
  template: `
    <cv-data-grid label="Rejects" [searchable]="false" [query]="answer" [table]="table()" [view]="view">
      <span tools class="quiet">Broken rows that were set aside. They are not in the master.</span>
    </cv-data-grid>
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class DatasetRejects {
  readonly id = input.required<string>();

  protected readonly view = new GridView();
  protected readonly answer = query(DatasetRejectsDocument, () => ({ id: this.id(), ...this.view.window() }));
  protected readonly table = computed((): Table | undefined => {
    const rejects = this.answer.value()?.dataset?.rejects;
    return (
      rejects && {
        columns: [{ name: "Line", isNumeric: true }, { name: "Cause" }, { name: "As in the file" }],
        rows: rejects.nodes.map(({ line, cause, text }) => ({
          id: String(line),
          cells: [String(line), cause, text].map((value) => ({ value })),
        })),
        totalCount: rejects.totalCount,
      }
    );
  });
}
