import { ChangeDetectionStrategy, Component, computed, input } from "@angular/core";
import { UnreadFilesDocument } from "../api/generated";
import { query } from "../api/query";
import { DataGrid } from "../grid/data-grid";
import { GridView } from "../grid/grid-view";
import { listTable } from "../grid/table";

@Component({
  selector: "cv-unread-list",
  imports: [DataGrid],
  template: `
    <cv-data-grid
      label="Unreadable files"
      noun="file"
      [searchable]="false"
      [query]="answer"
      [table]="table()"
      [view]="view"
    >
      <p tools class="quiet">Nothing is known of what these files hold, so they must stay.</p>
    </cv-data-grid>
  `,
  styles: `
    p {
      padding-left: var(--s1);
    }
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class UnreadList {
  readonly survey = input.required<string>();

  protected readonly view = new GridView();
  protected readonly answer = query(UnreadFilesDocument, () => ({
    id: this.survey(),
    ...this.view.window(),
  }));
  protected readonly table = computed(() => {
    const page = this.answer.value()?.survey?.findings?.unreadable;
    if (!page) return undefined;
    return listTable(page, ({ file }) => file, [
      { name: "File", wraps: true, cell: ({ file }) => file },
      { name: "Cause", wraps: true, cell: ({ cause }) => cause },
    ]);
  });
}
