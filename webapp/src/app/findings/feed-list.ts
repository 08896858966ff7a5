import { booleanAttribute, ChangeDetectionStrategy, Component, computed, inject, input } from "@angular/core";
import { FeedListDocument } from "../api/generated";
import { query } from "../api/query";
import { DataGrid } from "../grid/data-grid";
import { GridView } from "../grid/grid-view";
import { EntityChoice } from "./entity-choice";
import { findingsOf, Report } from "./report";
import { feedOrder, feedTable } from "./tables";

/** The redundancy table of all feeds, or the retirement list. */
@Component({
  selector: "cv-feed-list",
  imports: [DataGrid, EntityChoice],
  template: `
    <cv-data-grid
      sortable
      openable
      whenEmpty="None can be switched off without a loss"
      [label]="isRetirement() ? 'Retirement list' : 'Redundancy'"
      [noun]="report.noun()"
      [query]="answer"
      [table]="table()"
      [view]="view"
      [selected]="report.feed()"
      (opened)="report.select($event)"
    >
      <cv-entity-choice tools />
      <p below class="caption">
        @if (isRetirement()) {
          These can all be switched off together: each of their cells is in a {{ report.noun() }} that stays.
          Equal values under different headers count as one attribute, so read the list before you act on it.
        } @else {
          A cell is one record's value of one attribute. A {{ report.noun() }} that others hold in full may
          still stay, so that they can go.
        }
      </p>
    </cv-data-grid>
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class FeedList {
  readonly isRetirement = input(false, { transform: booleanAttribute });

  protected readonly report = inject(Report);
  protected readonly view = new GridView();
  protected readonly answer = query(FeedListDocument, () =>
    this.report.ask({
      entity: this.report.entity()?.name,
      canRetire: this.isRetirement() || undefined,
      search: this.view.search() || undefined,
      ...feedOrder(this.view.sort()),
      ...this.view.window(),
    }),
  );
  protected readonly table = computed(() => {
    const page = findingsOf(this.answer.value())?.feeds;
    const setting = { isSurvey: this.report.isSurvey(), hasOneEntity: !!this.report.entity() };
    return page && feedTable(page, setting, this.isRetirement());
  });
}
