import { CdkMenu, CdkMenuItem, CdkMenuTrigger } from "@angular/cdk/menu";
import { ChangeDetectionStrategy, Component, computed, effect, inject, input } from "@angular/core";
import { Router, RouterLink } from "@angular/router";
import { CircleAlert, Download, Trash2, TriangleAlert } from "lucide";
import { Access } from "../api/access";
import { Activity } from "../api/activity";
import { Api } from "../api/api";
import {
  CancelRunDocument,
  CaptureTargetDocument,
  ConnectionNamesDocument,
  DeleteRunDocument,
  RunPageDocument,
} from "../api/generated";
import { query } from "../api/query";
import { NotFound } from "../shell/not-found";
import { PageTitle } from "../shell/page-title";
import { Address } from "../ui/address";
import { Bar } from "../ui/bar";
import { Icon } from "../ui/icon";
import { Loaded } from "../ui/loaded";
import { CountPipe, MomentPipe } from "../ui/pipes";
import { Prose } from "../ui/prose";
import { Questions } from "../ui/question";
import { Trail } from "../ui/trail";
import { BRISK, IDLE, poll } from "./poll";
import { ReportItems } from "./report-items";
import { ReportLines } from "./report-lines";
import { RunBadges } from "./run-badges";
import { hasFailed, RunDeliveries } from "./run-deliveries";
import { RunQueries } from "./run-queries";
import { duration, endpointName, isWorking, KINDS, standing, timeTaken } from "./wording";

@Component({
  selector: "cv-run-page",
  imports: [
    Bar,
    CdkMenu,
    CdkMenuItem,
    CdkMenuTrigger,
    CountPipe,
    Icon,
    Loaded,
    MomentPipe,
    NotFound,
    Prose,
    ReportItems,
    ReportLines,
    RouterLink,
    RunBadges,
    RunDeliveries,
    RunQueries,
    Trail,
  ],
  templateUrl: "./run-page.html",
  styleUrl: "./checks.css",
  host: { class: "stack page" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class RunPage {
  readonly run = input.required<string>();

  private readonly api = inject(Api);
  private readonly router = inject(Router);
  private readonly questions = inject(Questions);
  private readonly wanted = inject(Address).text("tab");

  protected readonly icons = { CircleAlert, Download, Trash2, TriangleAlert };
  protected readonly words = { duration, endpointName, isWorking, kinds: KINDS, standing };
  /** More errors or anomalies than this would push the report out of sight. */
  protected readonly mostNotices = 3;
  protected readonly formats = [
    { id: "html", name: "Web page" },
    { id: "xlsx", name: "Excel workbook" },
    { id: "csv", name: "CSV" },
    { id: "json", name: "JSON" },
  ] as const;
  protected readonly access = inject(Access);
  protected readonly activity = inject(Activity);
  protected readonly connections = query(ConnectionNamesDocument, () => ({}));
  protected readonly answer = query(RunPageDocument, () => ({ id: this.run() }));
  protected readonly shown = computed(() => {
    const run = this.answer.value()?.run;
    return run?.id === this.run() ? { ...run, time: timeTaken(run) } : undefined;
  });
  protected readonly errors = computed(
    () => this.shown()?.report?.items.nodes.filter((item) => item.isError) ?? [],
  );
  protected readonly undelivered = computed(() => this.shown()?.deliveries.filter(hasFailed).length ?? 0);
  /** Until there is a report, the queries are what there is to see. */
  protected readonly tab = computed(() => {
    const tabs = [...(this.shown()?.report ? ["report", "items"] : []), "queries", "deliveries"];
    return tabs.find((tab) => tab === this.wanted()) ?? tabs[0];
  });

  constructor() {
    const title = inject(PageTitle);
    effect((onCleanup) => {
      title.subject.set(this.shown()?.definition.name ?? "");
      onCleanup(() => title.subject.set(""));
    });
    poll(this.answer, () => {
      const run = this.shown();
      const owed = run?.deliveries.filter(({ nextAt }) => nextAt) ?? [];
      if (isWorking(run?.state) || !owed.every(hasFailed)) return BRISK;
      return run?.state === "WAITING" || owed.length > 0 ? IDLE : undefined;
    });
  }

  protected capture(): void {
    void this.activity.change("Capture the target", CaptureTargetDocument, { run: this.run() });
  }

  protected cancel(): void {
    void this.activity.change("Cancel the run", CancelRunDocument, { id: this.run() });
  }

  protected async remove(): Promise<void> {
    const isDeleted = await this.questions.confirm({
      heading: "Delete this run?",
      text: "Its report is deleted for good, and its figures leave the check's history.",
      action: "Delete",
      isDangerous: true,
      submit: () => this.api.request(DeleteRunDocument, { id: this.run() }),
    });
    if (isDeleted) await this.router.navigate(["/checks/runs"]);
  }
}
