import { DIALOG_DATA, DialogRef } from "@angular/cdk/dialog";
import { ChangeDetectionStrategy, Component, computed, inject } from "@angular/core";
import { AttributeLookupDocument } from "../api/generated";
import { query } from "../api/query";
import { DataGrid } from "../grid/data-grid";
import { GridView } from "../grid/grid-view";
import { rowTable } from "../grid/table";
import type { Attribute } from "./model";

/** A derived attribute's value for each value of the attribute that fixes it. */
@Component({
  selector: "cv-lookup-dialog",
  imports: [DataGrid],
  template: `
    <div class="dialog">
      <h2>{{ data.attribute.determinedBy }} fixes {{ data.attribute.name }}</h2>
      <cv-data-grid
        label="Lookup table"
        noun="line"
        [query]="answer"
        [table]="table()"
        [view]="view"
        [searchable]="false"
      >
        <span tools class="quiet">It is evidence, and fills nothing.</span>
      </cv-data-grid>
      <footer>
        <button class="button" type="button" cdkFocusInitial (click)="dialog.close()">Close</button>
      </footer>
    </div>
  `,
  styles: `
    .dialog {
      --grid-height: 62vh;
      width: min(620px, 92vw);
    }
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class LookupDialog {
  protected readonly data = inject<{ entity: string; attribute: Attribute }>(DIALOG_DATA);
  protected readonly dialog = inject(DialogRef);
  protected readonly view = new GridView("lookup-");
  protected readonly answer = query(AttributeLookupDocument, () => ({
    entity: this.data.entity,
    attribute: this.data.attribute.name,
    ...this.view.window(),
  }));
  protected readonly table = computed(() => {
    const page = this.answer.value()?.entity?.attribute?.lookup;
    return page && rowTable(page);
  });
}
