import { computed, effect, inject, Injectable, signal, untracked } from "@angular/core";
import { Access } from "../api/access";
import { Activity } from "../api/activity";
import {
  DecidePairsDocument,
  type PairDecision,
  ReconciliationDocument,
  SavedRulesDocument,
} from "../api/generated";
import { query } from "../api/query";
import { rulesOf } from "../match-rules/rules";
import { Signer } from "../ui/signature";
import { ReconcileWork } from "./work";

/** The baseline is stored in the middle of a job, and nothing announces it. */
const POLL_MILLISECONDS = 250;

/** The open reconciliation, which its tabs share. */
@Injectable()
export class Session {
  readonly id = signal("");
  readonly canWrite = inject(Access).canWrite;
  private readonly work = inject(ReconcileWork);
  private readonly activity = inject(Activity);
  private readonly signer = inject(Signer);

  readonly answer = query(ReconciliationDocument, () => (this.id() ? { id: this.id() } : undefined));
  readonly shown = computed(() => {
    const shown = this.answer.value()?.reconciliation;
    return shown?.id === this.id() ? shown : undefined;
  });
  readonly result = computed(() => this.shown()?.result ?? undefined);

  /** Apart from the rest, because their lookup tables can be too large to poll. */
  readonly savedRules = query(SavedRulesDocument, () => (this.result() ? { id: this.id() } : undefined));
  readonly rules = computed(
    () => {
      const saved = this.savedRules.value()?.reconciliation;
      return saved?.id === this.id() && saved.rules ? rulesOf(saved.rules) : undefined;
    },
    { equal: (a, b) => JSON.stringify(a) === JSON.stringify(b) },
  );

  readonly task = computed(() => this.work.taskOf(this.id()));
  readonly isRunning = computed(() => this.task()?.state === "running");
  /** Also while a job has just ended, and what is shown is still from before it. */
  readonly isBusy = computed(
    () => this.isRunning() || (this.task()?.state === "done" && this.answer.isLoading()),
  );
  readonly isLocked = computed(() => this.isRunning() || !this.canWrite());
  readonly isDeciding = signal(false);

  private waiting: PairDecision[] = [];
  private next?: Promise<boolean>;
  private last = Promise.resolve(true);

  constructor() {
    effect(() => {
      const shown = this.shown();
      if (shown) untracked(() => this.work.notice(shown.id, shown.job));
    });
    effect((onCleanup) => {
      if (!this.isRunning()) return;
      const timer = setInterval(() => this.answer.reload(), POLL_MILLISECONDS);
      onCleanup(() => clearInterval(timer));
    });
  }

  /** Each job pairs all the rows again, so decisions that are made while one runs go together in the next. */
  decide(decision: PairDecision): Promise<boolean> {
    const id = this.id();
    this.waiting.push(decision);
    this.isDeciding.set(true);
    this.next ??= this.last = this.last.then(async () => {
      const variables = { id, decisions: this.waiting, by: this.signer.sign().by };
      [this.waiting, this.next] = [[], undefined];
      const version = await this.activity.attempt("Save the decision", () =>
        this.activity.carryOut(DecidePairsDocument, variables),
      );
      this.isDeciding.set(this.waiting.length > 0);
      return version !== undefined;
    });
    return this.next;
  }
}
