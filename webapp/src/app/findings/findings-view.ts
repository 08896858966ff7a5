import { ChangeDetectionStrategy, Component, computed, inject, input } from "@angular/core";
import { RouterLink } from "@angular/router";
import { FileQuestionMark } from "lucide";
import { Address } from "../ui/address";
import { Empty } from "../ui/empty";
import { Loaded } from "../ui/loaded";
import { CountPipe, SharePipe } from "../ui/pipes";
import { EstateMap } from "./estate-map";
import { FeedList } from "./feed-list";
import { FeedMap } from "./feed-map";
import { FeedMatrix } from "./feed-matrix";
import { FeedPanel } from "./feed-panel";
import { PairList } from "./pair-list";
import { Report } from "./report";

export interface Tab {
  readonly id: string;
  readonly label: string;
  readonly count?: number;
  readonly tone?: string;
}

/** Findings as figures and tabs. Its content is shown under the tabs that its page adds. */
@Component({
  selector: "cv-findings-view",
  imports: [
    CountPipe,
    Empty,
    EstateMap,
    FeedList,
    FeedMap,
    FeedMatrix,
    FeedPanel,
    Loaded,
    PairList,
    RouterLink,
    SharePipe,
  ],
  templateUrl: "./findings-view.html",
  styleUrl: "./findings-view.css",
  host: { class: "stack" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class FindingsView {
  readonly moreTabs = input<readonly Tab[]>([]);

  protected readonly FileQuestionMark = FileQuestionMark;
  protected readonly report = inject(Report);
  private readonly address = inject(Address);
  private readonly wanted = this.address.text("tab");
  protected readonly entity = this.address.text("entity");

  protected readonly tabs = computed((): Tab[] => {
    const { retired, nearMisses, disagreements } = this.report.overview() ?? {};
    return [
      { id: "", label: "Map" },
      { id: "feeds", label: this.report.isSurvey() ? "Feeds" : "Table" },
      { id: "matrix", label: "Matrix" },
      { id: "retirement", label: "Retirement list", count: retired?.totalCount, tone: "good" },
      { id: "near-misses", label: "Near misses", count: nearMisses?.totalCount },
      { id: "disagreements", label: "Disagreements", count: disagreements?.totalCount, tone: "warn" },
      ...this.moreTabs(),
    ];
  });
  protected readonly tab = computed(() => this.tabs().find(({ id }) => id === this.wanted())?.id ?? "");
  protected readonly isAdded = computed(() => this.moreTabs().some(({ id }) => id === this.tab()));
}
