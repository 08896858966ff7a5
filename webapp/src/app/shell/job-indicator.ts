import { ChangeDetectionStrategy, Component, computed, inject } from "@angular/core";
import { CircleAlert, CircleCheck, X } from "lucide";
import { Activity } from "../api/activity";
import { Bar } from "../ui/bar";
import { Icon } from "../ui/icon";
import { Prose } from "../ui/prose";

/** The one place where jobs show their progress and their outcome, whichever page is open. */
@Component({
  selector: "cv-job-indicator",
  imports: [Bar, Icon, Prose],
  template: `
    @for (task of shown(); track task.id) {
      <div class="task" [class]="task.state" [attr.role]="task.state === 'failed' ? 'alert' : null">
        @if (task.state !== "running") {
          <cv-icon [icon]="task.state === 'done' ? icons.CircleCheck : icons.CircleAlert" />
        }
        <div class="grow stack">
          <b>{{ task.state === "failed" ? "Failed: " : "" }}<cv-prose [text]="task.title" /></b>
          @if (task.detail; as detail) {
            <cv-prose class="quiet" [text]="detail" />
          }
          @if (task.state === "running") {
            <cv-bar [fraction]="task.fraction ?? null" />
          }
        </div>
        @if (task.cancel; as cancel) {
          <button class="button plain small" type="button" (click)="cancel()">Cancel</button>
        } @else if (task.state === "failed") {
          <button
            class="button plain small square"
            type="button"
            aria-label="Dismiss"
            (click)="activity.dismiss(task.id)"
          >
            <cv-icon [icon]="icons.X" />
          </button>
        }
      </div>
    }
  `,
  styles: `
    :host {
      position: fixed;
      z-index: 1100;
      bottom: var(--s4);
      left: 50%;
      display: grid;
      gap: var(--s2);
      width: min(420px, 90vw);
      translate: -50%;
    }
    .task {
      --gap: var(--s1);
      display: flex;
      align-items: flex-start;
      gap: 10px;
      max-height: 40vh;
      padding: var(--s3) var(--s4);
      overflow: auto;
      border: 1px solid var(--edge);
      border-radius: var(--radius-large);
      background: var(--surface);
      box-shadow: var(--shadow);
    }
    .task > cv-icon {
      margin-top: 2px;
      color: var(--bad);
    }
    .done {
      pointer-events: none;
    }
    .done > cv-icon {
      color: var(--good);
    }
  `,
  host: { role: "region", "aria-label": "Activity", "aria-live": "polite" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class JobIndicator {
  protected readonly icons = { CircleAlert, CircleCheck, X };
  protected readonly activity = inject(Activity);

  /** Every failure, but only the next few running tasks and the latest success. */
  protected readonly shown = computed(() => {
    const tasks = this.activity
      .tasks()
      .filter(({ id, state }) => id !== this.activity.onPage() || state === "done");
    const [failed = [], running = [], done = []] = ["failed", "running", "done"].map((wanted) =>
      tasks.filter(({ state }) => state === wanted),
    );
    return [...failed, ...running.slice(0, 3), ...done.slice(-1)];
  });
}
