import { ChangeDetectionStrategy, Component, computed, effect, input } from "@angular/core";
import { ListChecks } from "lucide";
import { isUnfinished } from "../api/activity";
import { type JobState, RecentJobsDocument } from "../api/generated";
import { query } from "../api/query";
import { GridView } from "../grid/grid-view";
import { Pager } from "../grid/pager";
import { Empty } from "../ui/empty";
import { Loaded } from "../ui/loaded";
import { MomentPipe } from "../ui/pipes";
import { Prose } from "../ui/prose";

const POLL_MILLISECONDS = 1000;

const STATES: Record<JobState, { label: string; tone: string }> = {
  QUEUED: { label: "Waiting", tone: "accent" },
  RUNNING: { label: "Running", tone: "accent" },
  SUCCEEDED: { label: "Done", tone: "" },
  FAILED: { label: "Failed", tone: "bad" },
  CANCELLED: { label: "Cancelled", tone: "" },
};

@Component({
  selector: "cv-job-list",
  imports: [Empty, Loaded, MomentPipe, Pager, Prose],
  template: `
    <cv-loaded [query]="answer">
      @if (answer.value()?.entity?.jobs; as jobs) {
        @if (changes().length === 0) {
          <cv-empty heading="No job has run in the last seven days" [icon]="ListChecks" />
        } @else {
          <table class="table">
            <thead>
              <tr>
                <th scope="col" class="state">State</th>
                <th scope="col">Job</th>
                <th scope="col" class="when number">Queued</th>
              </tr>
            </thead>
            <tbody>
              @for (job of view.slice(changes()); track job.id) {
                <tr>
                  <td>
                    <span class="badge" [class]="states[job.state].tone">{{ states[job.state].label }}</span>
                  </td>
                  <td>
                    <cv-prose [text]="job.description" />
                    @if (job.state === "FAILED") {
                      <cv-prose class="error" [text]="job.error?.message ?? ''" />
                    } @else if (job.progress.step; as step) {
                      <small class="quiet">{{ step }}</small>
                    }
                  </td>
                  <td class="number quiet">{{ job.createdAt | moment }}</td>
                </tr>
              }
            </tbody>
          </table>
          <cv-pager noun="job" [view]="view" [total]="changes().length" />
        }
        @if (jobs.totalCount > jobs.nodes.length) {
          <p class="notice">Older jobs are not listed. The API has them all.</p>
        }
      }
    </cv-loaded>
  `,
  styleUrl: "./history.css",
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class JobList {
  readonly entity = input.required<string>();

  protected readonly ListChecks = ListChecks;
  protected readonly states = STATES;
  protected readonly view = new GridView();
  protected readonly answer = query(RecentJobsDocument, () => ({ entity: this.entity() }));
  /** Each choice in a review starts an analysis, and those would bury the jobs that change the master. */
  protected readonly changes = computed(
    () => this.answer.value()?.entity?.jobs.nodes.filter(({ kind }) => kind !== "ANALYSE") ?? [],
  );

  constructor() {
    effect((onCleanup) => {
      if (!this.changes().some(isUnfinished)) return;
      const timer = setTimeout(() => this.answer.reload(), POLL_MILLISECONDS);
      onCleanup(() => clearTimeout(timer));
    });
  }
}
