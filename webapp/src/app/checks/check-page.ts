import { ChangeDetectionStrategy, Component, computed, effect, inject, input } from "@angular/core";
import { Router, RouterLink } from "@angular/router";
import { ChartLine, ListChecks, Pencil, Play, Trash2 } from "lucide";
import { Access } from "../api/access";
import { Activity } from "../api/activity";
import { Api } from "../api/api";
import {
  CheckHistoryDocument,
  ConnectionNamesDocument,
  DeleteCheckDocument,
  RunCheckDocument,
  RunsOfCheckDocument,
  SavedCheckDocument,
} from "../api/generated";
import { query } from "../api/query";
import { GridView } from "../grid/grid-view";
import { Pager } from "../grid/pager";
import { NotFound } from "../shell/not-found";
import { PageTitle } from "../shell/page-title";
import { Address } from "../ui/address";
import { Empty } from "../ui/empty";
import { Icon } from "../ui/icon";
import { Loaded } from "../ui/loaded";
import { CountPipe, MomentPipe } from "../ui/pipes";
import { Questions } from "../ui/question";
import { Trail } from "../ui/trail";
import { MetricChart } from "./metric-chart";
import { BRISK, IDLE, poll } from "./poll";
import { RunTable } from "./run-table";
import { endpointName, isWorking, KINDS } from "./wording";

@Component({
  selector: "cv-check-page",
  imports: [
    CountPipe,
    Empty,
    Icon,
    Loaded,
    MetricChart,
    MomentPipe,
    NotFound,
    Pager,
    RouterLink,
    RunTable,
    Trail,
  ],
  templateUrl: "./check-page.html",
  styleUrl: "./checks.css",
  styles: `
    .charts {
      display: grid;
      grid-template-columns: repeat(auto-fit, minmax(min(480px, 100%), 1fr));
      gap: var(--s4);
    }
    cv-pager {
      border: 0;
    }
  `,
  host: { class: "stack page" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class CheckPage {
  readonly check = input.required<string>();

  private readonly api = inject(Api);
  private readonly activity = inject(Activity);
  private readonly router = inject(Router);
  private readonly questions = inject(Questions);
  private readonly tab = inject(Address).text("tab");

  protected readonly icons = { ChartLine, ListChecks, Pencil, Play, Trash2 };
  protected readonly kinds = KINDS;
  protected readonly endpointName = endpointName;
  protected readonly access = inject(Access);
  protected readonly isHistory = computed(() => this.tab() === "history");
  protected readonly runsView = new GridView();
  protected readonly chartsView = new GridView("", { usualSize: 10 });
  protected readonly connections = query(ConnectionNamesDocument, () => ({}));
  protected readonly answer = query(SavedCheckDocument, () => ({ id: this.check() }));
  protected readonly runs = query(RunsOfCheckDocument, () =>
    this.isHistory() ? undefined : { id: this.check(), ...this.runsView.window() },
  );
  protected readonly history = query(CheckHistoryDocument, () =>
    this.isHistory() ? { id: this.check(), ...this.chartsView.window() } : undefined,
  );

  constructor() {
    const title = inject(PageTitle);
    effect((onCleanup) => {
      title.subject.set(this.answer.value()?.check?.name ?? "");
      onCleanup(() => title.subject.set(""));
    });
    poll(this.runs, () =>
      this.runs.value()?.check?.runs.nodes.some(({ state }) => isWorking(state)) ? BRISK : IDLE,
    );
    poll(this.answer, () => (this.answer.value()?.check?.schedule ? 5 * IDLE : undefined));
  }

  protected async run(): Promise<void> {
    const answer = await this.activity.change("Run the check", RunCheckDocument, { id: this.check() });
    if (answer) await this.router.navigate(["/runs", answer.runCheck.id]);
  }

  protected async remove(name: string): Promise<void> {
    const isDeleted = await this.questions.confirm({
      heading: "Delete this check?",
      text: `\`${name}\` is deleted for good, with all its runs and their reports.`,
      action: "Delete",
      isDangerous: true,
      submit: () => this.api.request(DeleteCheckDocument, { id: this.check() }),
    });
    if (isDeleted) await this.router.navigate(["/checks"]);
  }
}
