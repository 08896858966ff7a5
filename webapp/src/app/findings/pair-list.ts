import { ChangeDetectionStrategy, Component, computed, inject, input, signal } from "@angular/core";
import { FeedDisagreementsDocument, NearMissesDocument } from "../api/generated";
import { query } from "../api/query";
import { DataGrid } from "../grid/data-grid";
import { GridView } from "../grid/grid-view";
import { EntityChoice } from "./entity-choice";
import { findingsOf, Report } from "./report";
import { disagreementTable, nearMissTable } from "./tables";

/** The findings that concern two feeds. A row opens the first of them. */
@Component({
  selector: "cv-pair-list",
  imports: [DataGrid, EntityChoice],
  template: `
    <cv-data-grid
      openable
      [label]="isNear() ? 'Near misses' : 'Disagreements'"
      [noun]="isNear() ? 'near miss' : 'pair'"
      [plural]="isNear() ? 'near misses' : 'pairs'"
      [whenEmpty]="isNear() ? 'None stays for only a few columns' : 'No disagreement was found'"
      [searchable]="false"
      [query]="isNear() ? nearMisses : disagreements"
      [table]="table()"
      [view]="view"
      [selected]="report.feed() && (isNear() ? report.feed() : opened())"
      (opened)="open($event)"
    >
      <cv-entity-choice tabs />
      <p tools class="quiet">
        @if (isNear()) {
          Each could go too, if another took over a few columns. Each stands by itself, and the easiest come
          first.
        } @else {
          Pairs with different values in one place: up to five for each {{ report.noun() }}, the largest
          first.
        }
      </p>
    </cv-data-grid>
  `,
  styles: `
    p {
      flex: 100 1 200px;
      padding-left: var(--s1);
    }
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class PairList {
  readonly kind = input.required<"near-misses" | "disagreements">();

  protected readonly report = inject(Report);
  protected readonly view = new GridView();
  protected readonly opened = signal("");
  protected readonly isNear = computed(() => this.kind() === "near-misses");
  private readonly asked = computed(() =>
    this.report.ask({ entity: this.report.entity()?.name, ...this.view.window() }),
  );
  protected readonly nearMisses = query(NearMissesDocument, () => (this.isNear() ? this.asked() : undefined));
  protected readonly disagreements = query(FeedDisagreementsDocument, () =>
    this.isNear() ? undefined : this.asked(),
  );
  protected readonly table = computed(() => {
    const setting = { isSurvey: this.report.isSurvey(), hasOneEntity: !!this.report.entity() };
    const near = findingsOf(this.nearMisses.value())?.nearMisses;
    const pairs = findingsOf(this.disagreements.value())?.disagreements;
    return near ? nearMissTable(near, setting) : pairs && disagreementTable(pairs, setting);
  });

  protected open(row: string): void {
    this.opened.set(row);
    this.report.select(this.isNear() ? row : ((JSON.parse(row) as string[])[0] ?? null));
  }
}
