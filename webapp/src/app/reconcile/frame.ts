import { CdkMenu, CdkMenuItem, CdkMenuTrigger } from "@angular/cdk/menu";
import {
  ChangeDetectionStrategy,
  Component,
  computed,
  DestroyRef,
  effect,
  inject,
  input,
} from "@angular/core";
import { RouterLink, RouterLinkActive, RouterOutlet } from "@angular/router";
import { CircleAlert, Ellipsis, TriangleAlert } from "lucide";
import { Activity } from "../api/activity";
import { RunReconciliationDocument, UndonePairsDocument } from "../api/generated";
import { query } from "../api/query";
import { NotFound } from "../shell/not-found";
import { PageTitle } from "../shell/page-title";
import { Bar } from "../ui/bar";
import { Icon } from "../ui/icon";
import { Loaded } from "../ui/loaded";
import { CountPipe } from "../ui/pipes";
import { Prose } from "../ui/prose";
import { Trail } from "../ui/trail";
import { LISTS } from "./lists";
import { Session } from "./session";
import { ReconcileWork } from "./work";

/** What surrounds the tabs of one reconciliation. */
@Component({
  selector: "cv-reconciliation-frame",
  imports: [
    Bar,
    CdkMenu,
    CdkMenuItem,
    CdkMenuTrigger,
    CountPipe,
    Icon,
    Loaded,
    NotFound,
    Prose,
    RouterLink,
    RouterLinkActive,
    RouterOutlet,
    Trail,
  ],
  providers: [Session],
  templateUrl: "./frame.html",
  styles: `
    header {
      flex-wrap: nowrap;
    }
    .tabs {
      margin-top: calc(-1 * var(--s2));
    }
    .progress {
      --gap: var(--s1);
      display: flex;
      align-items: center;
      gap: var(--s5);
      font-variant-numeric: tabular-nums;
    }
    .notice .button {
      margin-block: -3px;
    }
    router-outlet {
      display: none;
    }
    @media (width < 900px) {
      .tabs {
        gap: var(--s3);
      }
    }
  `,
  host: { class: "stack" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class ReconciliationFrame {
  readonly reconciliation = input.required<string>();

  protected readonly icons = { CircleAlert, Ellipsis, TriangleAlert };
  protected readonly exactly = {
    paths: "exact",
    queryParams: "ignored",
    fragment: "ignored",
    matrixParams: "ignored",
  } as const;
  protected readonly session = inject(Session);
  protected readonly work = inject(ReconcileWork);

  private readonly undone = query(UndonePairsDocument, () =>
    this.session.result() ? { id: this.session.id(), first: 0, offset: 0 } : undefined,
  );
  protected readonly tabs = computed(() => {
    const result = this.session.result();
    if (!result) return [];
    const undone = this.undone.value()?.reconciliation?.result?.items.totalCount;
    return LISTS.map((list) => ({ ...list, count: list.count?.(result) ?? undone }));
  });
  protected readonly failure = computed(() => {
    const [task, job] = [this.session.task(), this.session.shown()?.job];
    if (task?.state === "running") return undefined;
    if (task?.state === "failed") return { title: task.title, message: task.detail ?? "" };
    const isCurrent = job?.state === "FAILED" && !this.session.isBusy();
    return isCurrent ? { title: job.description, message: job.error?.message ?? "" } : undefined;
  });
  protected readonly isStale = computed(() => {
    const shown = this.session.shown();
    return !!shown?.left && !!shown.right && (shown.isStale || !shown.result) && !this.session.isBusy();
  });

  constructor() {
    const [title, activity] = [inject(PageTitle), inject(Activity)];
    effect(() => this.session.id.set(this.reconciliation()));
    effect(() => title.subject.set(this.session.shown()?.name ?? ""));
    effect(() => activity.onPage.set(this.session.task()?.id ?? ""));
    inject(DestroyRef).onDestroy(() => {
      // The failure has been seen here, and need not follow to the next page.
      if (this.session.task()?.state === "failed") activity.dismiss(activity.onPage());
      activity.onPage.set("");
      title.subject.set("");
    });
  }

  protected run(): void {
    void this.work.run("Run again", RunReconciliationDocument, { id: this.session.id() });
  }
}
