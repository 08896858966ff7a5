import { ChangeDetectionStrategy, Component, computed, inject, input } from "@angular/core";
import { Router, RouterLink } from "@angular/router";
import { ArrowLeft, Download, TriangleAlert } from "lucide";
import { Activity } from "../api/activity";
import { DatasetPageDocument } from "../api/generated";
import { query } from "../api/query";
import { NotFound } from "../shell/not-found";
import { Address } from "../ui/address";
import { Icon } from "../ui/icon";
import { Loaded } from "../ui/loaded";
import { BytesPipe, CountPipe, MomentPipe } from "../ui/pipes";
import { Prose } from "../ui/prose";
import { ArrivalList } from "../versions/arrival-list";
import { VersionsTab } from "../versions/versions-tab";
import { WorkingRows } from "../working/working-rows";
import { DatasetDescription } from "./dataset-description";
import { DatasetMenu } from "./dataset-menu";
import { DatasetDetails, DatasetRejects } from "./dataset-tables";
import { joinWords } from "./join-words";
import { LeftOutLines } from "./left-out-lines";

/** One dataset. A tab is an entry in `tabs`, and a case in the template. */
@Component({
  selector: "cv-dataset-page",
  imports: [
    ArrivalList,
    BytesPipe,
    CountPipe,
    DatasetDescription,
    DatasetDetails,
    DatasetMenu,
    DatasetRejects,
    Icon,
    LeftOutLines,
    Loaded,
    MomentPipe,
    NotFound,
    Prose,
    RouterLink,
    VersionsTab,
    WorkingRows,
  ],
  templateUrl: "./dataset-page.html",
  styles: `
    :host {
      --gap: var(--s3);
      --grid-height: max(100vh - 400px, 420px);
    }
    .facts {
      display: grid;
      grid-template-columns: repeat(auto-fit, minmax(260px, 1fr));
      gap: var(--s3) var(--s5);
      overflow-wrap: anywhere;
    }
    dt {
      color: var(--quiet);
      font-size: var(--small);
    }
    dd small {
      display: block;
    }
    cv-dataset-description {
      margin-block: -3px;
    }
  `,
  host: { class: "stack" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class DatasetPage {
  readonly entity = input.required<string>();
  readonly dataset = input.required<string>();

  protected readonly icons = { ArrowLeft, Download, TriangleAlert };
  protected readonly joinWords = joinWords;
  protected readonly activity = inject(Activity);
  protected readonly answer = query(DatasetPageDocument, () => ({ id: this.dataset() }));
  private readonly router = inject(Router);
  private readonly wanted = inject(Address).text("tab");

  protected readonly shown = computed(() => {
    const dataset = this.answer.value()?.dataset;
    return dataset?.entity.id === this.entity() ? dataset : undefined;
  });
  protected readonly tabs = computed(() =>
    [
      { name: "rows", label: "Rows", count: this.shown()?.rowCount ?? 0 },
      { name: "versions", label: "Versions", count: this.shown()?.version?.number ?? 1 },
      { name: "details", label: "Details", count: this.shown()?.detailCount ?? 0 },
      { name: "rejects", label: "Rejects", count: this.shown()?.rejects.totalCount ?? 0 },
    ].filter(({ name, count }) => name === "rows" || count > 0),
  );
  protected readonly tab = computed(
    () => this.tabs().find(({ name }) => name === this.wanted())?.name ?? "rows",
  );

  protected leave(): void {
    void this.router.navigate(["/entities", this.entity(), "datasets"]);
  }
}
