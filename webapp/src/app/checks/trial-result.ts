import { ChangeDetectionStrategy, Component, computed, input } from "@angular/core";
import { RouterLink } from "@angular/router";
import { ArrowUpRight } from "lucide";
import { TrialRunDocument } from "../api/generated";
import { query } from "../api/query";
import { Icon } from "../ui/icon";
import { Prose } from "../ui/prose";
import { BRISK, poll } from "./poll";
import { RunBadges } from "./run-badges";
import { isWorking, standing } from "./wording";

/** What an unsaved run comes to, in short. Its page opens in another tab, so that the form stays. */
@Component({
  selector: "cv-trial-result",
  imports: [Icon, Prose, RouterLink, RunBadges],
  template: `
    @if (answer.error(); as error) {
      <cv-prose class="error" [text]="error.message" />
    } @else if (run(); as run) {
      <div class="row">
        <cv-run-badges [run]="run" />
        <cv-prose class="grow" [text]="standing(run)" />
        <a target="_blank" rel="opener" [routerLink]="['/runs', run.id]"
          >Open the run <cv-icon [icon]="ArrowUpRight"
        /></a>
      </div>
      @for (item of faulty(); track item.name) {
        <p class="quiet">
          <b>{{ item.name }}</b>: <cv-prose [text]="item.summary" />
        </p>
      }
    } @else {
      <span class="quiet">Starting…</span>
    }
  `,
  styleUrl: "./checks.css",
  host: {
    class: "stack",
    role: "status",
    "aria-label": "Result of the trial",
    "[style.--gap]": "'var(--s1)'",
  },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class TrialResult {
  readonly runId = input.required<string>();

  protected readonly ArrowUpRight = ArrowUpRight;
  protected readonly standing = standing;
  protected readonly answer = query(TrialRunDocument, () => ({ id: this.runId() }));
  protected readonly run = computed(() => {
    const run = this.answer.value()?.run;
    return run?.id === this.runId() ? run : undefined;
  });
  protected readonly faulty = computed(() => {
    const run = this.run();
    const items = run?.report?.items.nodes ?? [];
    return items.filter(
      (item) => (item.isError || item.violationCount > 0) && !run?.summary?.includes(item.summary),
    );
  });

  constructor() {
    poll(this.answer, () => (isWorking(this.run()?.state) ? BRISK : undefined));
  }
}
