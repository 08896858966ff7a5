import { ChangeDetectionStrategy, Component, computed, inject, input } from "@angular/core";
import { RouterLink } from "@angular/router";
import { ArrowLeft, Download, SearchX } from "lucide";
import { Activity } from "../api/activity";
import { VersionRowsDocument } from "../api/generated";
import { query } from "../api/query";
import { DataGrid } from "../grid/data-grid";
import { GridView } from "../grid/grid-view";
import { rowTable } from "../grid/table";
import { Empty } from "../ui/empty";
import { Icon } from "../ui/icon";
import { MomentPipe } from "../ui/pipes";

/** One version's rows as its file has them, with no edits. */
@Component({
  selector: "cv-version-rows",
  imports: [DataGrid, Empty, Icon, MomentPipe, RouterLink],
  template: `
    <header class="row">
      <a class="button" [routerLink]="[]" [queryParams]="{ tab: 'versions' }">
        <cv-icon [icon]="icons.ArrowLeft" /> All versions
      </a>
      @if (version(); as version) {
        <p class="grow clip">
          <b>Version {{ number() }}</b>
          <span class="quiet">
            · as exported, with no edits · {{ version.uploadedAt | moment }} · {{ version.fileName }}</span
          >
        </p>
        <button class="button" type="button" (click)="activity.download(version.downloadUrl)">
          <cv-icon [icon]="icons.Download" /> Download this version
        </button>
      }
    </header>
    @if (version() === null) {
      <cv-empty class="card" [heading]="'This dataset has no version ' + number()" [icon]="icons.SearchX" />
    } @else {
      <cv-data-grid
        [label]="'Rows of version ' + number()"
        [query]="answer"
        [table]="table()"
        [view]="view"
      />
    }
  `,
  host: { class: "stack" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class VersionRows {
  readonly id = input.required<string>();
  readonly number = input.required<number>();

  protected readonly icons = { ArrowLeft, Download, SearchX };
  protected readonly activity = inject(Activity);
  protected readonly view = new GridView();
  protected readonly answer = query(VersionRowsDocument, () => ({
    id: this.id(),
    number: this.number(),
    search: this.view.search(),
    ...this.view.window(),
  }));
  protected readonly version = computed(() => this.answer.value()?.dataset?.version);
  protected readonly table = computed(() => {
    const rows = this.version()?.rows;
    return rows && rowTable(rows);
  });
}
