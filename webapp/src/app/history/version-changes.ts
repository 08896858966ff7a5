import { ChangeDetectionStrategy, Component, computed, input } from "@angular/core";
import { VersionChangesDocument } from "../api/generated";
import { query } from "../api/query";
import { DataGrid } from "../grid/data-grid";
import { GridView } from "../grid/grid-view";
import { changeTable } from "./change-table";

/** The records that one version added, changed and deleted. */
@Component({
  selector: "cv-version-changes",
  imports: [DataGrid],
  template: `
    <cv-data-grid
      noun="record"
      whenEmpty="No record changed"
      [label]="'Changes in version ' + version()"
      [searchable]="false"
      [query]="answer"
      [table]="table()"
      [view]="view"
    >
      <span tools class="quiet"
        >Marked cells changed. The earlier value, if there was one, is under the new one.</span
      >
    </cv-data-grid>
  `,
  styles: `
    :host {
      --grid-height: 460px;
    }
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class VersionChanges {
  readonly entity = input.required<string>();
  readonly version = input.required<number>();

  protected readonly view = new GridView("changes-");
  protected readonly answer = query(VersionChangesDocument, () => ({
    entity: this.entity(),
    version: this.version(),
    since: this.version() - 1,
    ...this.view.window(),
  }));
  protected readonly table = computed(() => {
    const entity = this.answer.value()?.entity;
    return entity ? changeTable(entity.changes, entity.key) : undefined;
  });
}
