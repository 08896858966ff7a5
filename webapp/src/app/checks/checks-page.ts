import { ChangeDetectionStrategy, Component, inject, signal } from "@angular/core";
import { Router, RouterLink } from "@angular/router";
import { Play, Plus, ShieldCheck } from "lucide";
import { Access } from "../api/access";
import { Activity } from "../api/activity";
import {
  ChecksDocument,
  LoadSampleCheckDocument,
  LoadSamplesDocument,
  RunCheckDocument,
} from "../api/generated";
import { query } from "../api/query";
import { GridView } from "../grid/grid-view";
import { Pager } from "../grid/pager";
import { Empty } from "../ui/empty";
import { Icon } from "../ui/icon";
import { Loaded } from "../ui/loaded";
import { MomentPipe } from "../ui/pipes";
import { BRISK, IDLE, poll } from "./poll";
import { RunBadges } from "./run-badges";
import { isWorking, KINDS } from "./wording";

@Component({
  selector: "cv-checks-page",
  imports: [Empty, Icon, Loaded, MomentPipe, Pager, RouterLink, RunBadges],
  templateUrl: "./checks-page.html",
  styleUrl: "./checks.css",
  host: { class: "stack" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class ChecksPage {
  protected readonly icons = { Play, Plus, ShieldCheck };
  protected readonly kinds = KINDS;
  protected readonly access = inject(Access);
  protected readonly view = new GridView();
  protected readonly answer = query(ChecksDocument, this.view.window);
  protected readonly isLoadingSample = signal(false);

  private readonly activity = inject(Activity);
  private readonly router = inject(Router);

  constructor() {
    poll(this.answer, () => {
      const checks = this.answer.value()?.checks.nodes;
      return checks?.some(({ runs }) => isWorking(runs.nodes[0]?.state)) ? BRISK : IDLE;
    });
  }

  protected run(id: string): void {
    void this.activity.change("Run the check", RunCheckDocument, { id });
  }

  /** The sample check reads the sample entities, so those come first. Any that are there already stay. */
  protected async loadSample(): Promise<void> {
    this.isLoadingSample.set(true);
    const jobs = (await this.activity.change("Load the samples", LoadSamplesDocument, {}))?.loadSamples;
    const outcomes = await Promise.all((jobs ?? []).map((job) => this.activity.follow(job)));
    if (jobs && outcomes.every(Boolean)) {
      const answer = await this.activity.change("Load the sample check", LoadSampleCheckDocument, {});
      const run = answer?.loadSampleCheck?.id;
      if (run && location.pathname === "/checks") await this.router.navigate(["/runs", run]);
    }
    this.isLoadingSample.set(false);
  }
}
