import { Dialog } from "@angular/cdk/dialog";
import { CdkMenu, CdkMenuItem, CdkMenuTrigger } from "@angular/cdk/menu";
import {
  ChangeDetectionStrategy,
  Component,
  computed,
  DestroyRef,
  effect,
  inject,
  input,
  untracked,
} from "@angular/core";
import { Router } from "@angular/router";
import {
  CircleAlert,
  Ellipsis,
  FileArchive,
  FolderOpen,
  Radar,
  RefreshCw,
  Trash2,
  TriangleAlert,
} from "lucide";
import { firstValueFrom } from "rxjs";
import { Access } from "../api/access";
import { Activity } from "../api/activity";
import { type AdoptionInput, AdoptSurveyDocument, SurveyDocument } from "../api/generated";
import { query } from "../api/query";
import { FindingsView, type Tab } from "../findings/findings-view";
import { Report } from "../findings/report";
import { ReportMenu } from "../findings/report-menu";
import { NotFound } from "../shell/not-found";
import { PageTitle } from "../shell/page-title";
import { Address } from "../ui/address";
import { Bar } from "../ui/bar";
import { Empty } from "../ui/empty";
import { Icon } from "../ui/icon";
import { Loaded } from "../ui/loaded";
import { CountPipe, MomentPipe } from "../ui/pipes";
import { Prose } from "../ui/prose";
import { Trail } from "../ui/trail";
import { AdoptDialog } from "./adopt-dialog";
import { AdoptedList } from "./adopted-list";
import { EstatePicker } from "./estate-picker";
import { SurveySearch } from "./survey-search";
import { SurveyWork } from "./survey-work";
import { UnreadList } from "./unread-list";

@Component({
  selector: "cv-survey-page",
  imports: [
    AdoptedList,
    Bar,
    CdkMenu,
    CdkMenuItem,
    CdkMenuTrigger,
    CountPipe,
    Empty,
    EstatePicker,
    FindingsView,
    Icon,
    Loaded,
    MomentPipe,
    NotFound,
    Prose,
    ReportMenu,
    SurveySearch,
    UnreadList,
    Trail,
  ],
  providers: [Report],
  templateUrl: "./survey-page.html",
  styleUrl: "./survey-page.css",
  host: { class: "stack" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class SurveyPage {
  readonly survey = input.required<string>();

  protected readonly icons = {
    CircleAlert,
    Ellipsis,
    FileArchive,
    FolderOpen,
    Radar,
    RefreshCw,
    Trash2,
    TriangleAlert,
  };
  protected readonly access = inject(Access);
  protected readonly work = inject(SurveyWork);
  protected readonly report = inject(Report);
  protected readonly tab = inject(Address).text("tab");
  private readonly activity = inject(Activity);
  private readonly dialog = inject(Dialog);
  private readonly router = inject(Router);
  private readonly life = inject(DestroyRef);

  protected readonly answer = query(SurveyDocument, () => ({ id: this.survey() }));
  protected readonly shown = computed(() => {
    const survey = this.answer.value()?.survey;
    return survey?.id === this.survey() ? survey : undefined;
  });
  private readonly task = computed(() => this.work.taskOf(this.survey()));
  protected readonly running = computed(() => (this.task()?.state === "running" ? this.task() : undefined));
  /** A job has just ended, and what is shown is still from before it. */
  protected readonly isCatchingUp = computed(() => this.task()?.state === "done" && this.answer.isLoading());
  protected readonly isLocked = computed(() => !!this.running() || !this.access.canWrite());
  protected readonly failure = computed(() => {
    const [task, job] = [this.task(), this.shown()?.job];
    if (task?.state === "running") return undefined;
    if (task?.state === "failed") return { title: task.title, message: task.detail ?? "" };
    return job?.state === "FAILED"
      ? { title: job.description, message: job.error?.message ?? "" }
      : undefined;
  });
  protected readonly tabs = computed((): Tab[] => {
    const unread = this.report.overview()?.unreadable.totalCount;
    const adopted = this.shown()?.adopted.totalCount;
    return [
      { id: "search", label: "Search" },
      ...(unread ? [{ id: "unreadable", label: "Unreadable", count: unread, tone: "bad" }] : []),
      ...(adopted ? [{ id: "adopted", label: "Adopted", count: adopted }] : []),
    ];
  });

  constructor() {
    const title = inject(PageTitle);
    effect((onCleanup) => {
      const survey = this.shown();
      title.subject.set(survey?.name ?? "");
      this.report.subject.set(survey?.surveyedAt ? { id: survey.id, isSurvey: true } : undefined);
      if (survey) untracked(() => this.work.notice(survey.id, survey.job));
      onCleanup(() => title.subject.set(""));
    });
    effect(() => this.activity.onPage.set(this.task()?.id ?? ""));
    this.life.onDestroy(() => {
      // The failure has been seen here, and need not follow to the next page.
      if (this.task()?.state === "failed") this.activity.dismiss(this.activity.onPage());
      this.activity.onPage.set("");
    });
  }

  protected async adopt(): Promise<void> {
    const id = this.survey();
    const config = { data: this.report.entities(), ariaLabel: "Adopt the survey" };
    const entities = await firstValueFrom(this.dialog.open<AdoptionInput[]>(AdoptDialog, config).closed);
    const answer = entities && (await this.activity.change("Adopt", AdoptSurveyDocument, { id, entities }));
    if (answer && (await this.work.follow(id, answer.job)) && !this.life.destroyed) {
      await this.router.navigate(["/surveys", id], { queryParams: { tab: "adopted" } });
    }
  }
}
