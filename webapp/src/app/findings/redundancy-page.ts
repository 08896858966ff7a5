import { ChangeDetectionStrategy, Component, computed, effect, inject, input } from "@angular/core";
import { RouterLink } from "@angular/router";
import { Combine } from "lucide";
import { DatasetCountDocument } from "../api/generated";
import { query } from "../api/query";
import { Empty } from "../ui/empty";
import { Loaded } from "../ui/loaded";
import { FindingsView } from "./findings-view";
import { Report } from "./report";
import { ReportMenu } from "./report-menu";

/** Which of an entity's datasets repeat others. */
@Component({
  selector: "cv-redundancy-page",
  imports: [Empty, FindingsView, Loaded, ReportMenu, RouterLink],
  providers: [Report],
  template: `
    <cv-loaded [query]="answer">
      @if (hasDatasets()) {
        @if (!report.overview() && report.answer.isLoading()) {
          <p class="quiet">Comparing every cell of every dataset. This is done once for each master.</p>
        }
        <cv-findings-view><cv-report-menu actions /></cv-findings-view>
      } @else {
        <cv-empty class="card" heading="There is nothing to compare yet" [icon]="Combine">
          <p>This page will show which datasets repeat others, and which could be switched off.</p>
          <a class="button primary" routerLink="../datasets">Add a dataset</a>
        </cv-empty>
      }
    </cv-loaded>
  `,
  host: { class: "stack" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class RedundancyPage {
  readonly entity = input.required<string>();

  protected readonly Combine = Combine;
  protected readonly report = inject(Report);
  protected readonly answer = query(DatasetCountDocument, () => ({ entity: this.entity() }));
  protected readonly hasDatasets = computed(() => !!this.answer.value()?.entity?.datasets.totalCount);

  constructor() {
    effect(() =>
      this.report.subject.set(this.hasDatasets() ? { id: this.entity(), isSurvey: false } : undefined),
    );
  }
}
