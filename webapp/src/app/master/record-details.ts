import { ChangeDetectionStrategy, Component, computed, inject, input } from "@angular/core";
import { type MasterDatasetFragment, RecordDetailsDocument } from "../api/generated";
import { query } from "../api/query";
import { DataGrid } from "../grid/data-grid";
import { GridView } from "../grid/grid-view";
import { rowTable } from "../grid/table";
import { Address } from "../ui/address";
import { detailsPrefix, type Scope } from "./record";

/** A record's rows in a dataset that has many for each record. */
@Component({
  selector: "cv-record-details",
  imports: [DataGrid],
  template: `
    <cv-data-grid
      whenEmpty="It has no rows for this record"
      [label]="'Details from ' + dataset().name"
      [query]="answer"
      [table]="table()"
      [view]="view()"
      [searchable]="false"
    >
      <h3 tools class="clip">Details from {{ dataset().name }}</h3>
    </cv-data-grid>
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class RecordDetails {
  readonly scope = input.required<Scope>();
  readonly record = input.required<string>();
  readonly dataset = input.required<MasterDatasetFragment>();

  private readonly address = inject(Address);
  protected readonly view = computed(
    () => new GridView(detailsPrefix(this.dataset()), { address: this.address }),
  );
  protected readonly answer = query(RecordDetailsDocument, () => ({
    ...this.scope(),
    record: this.record(),
    dataset: this.dataset().id,
    ...this.view().window(),
  }));
  protected readonly table = computed(() => {
    const page = this.answer.value()?.entity?.record?.details;
    if (!page) return undefined;
    // The first column is the record's number, which is the same in every row.
    const nodes = page.nodes.map((row) => ({ ...row, values: row.values.slice(1) }));
    return rowTable({ ...page, columns: page.columns.slice(1), nodes });
  });
}
