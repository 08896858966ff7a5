import { computed, DestroyRef, effect, inject, Injectable, signal, untracked } from "@angular/core";
import { Access } from "../api/access";
import { Activity } from "../api/activity";
import { Api } from "../api/api";
import { Connection } from "../api/connection";
import { Failure } from "../api/failure";
import {
  AcceptDraftDocument,
  ChangeDraftDocument,
  type ColumnChanges,
  type DraftChanges,
  DraftProgressDocument,
  DraftReviewDocument,
  type JobStatusFragment,
  type ReviewedDraftFragment,
} from "../api/generated";
import { EditQueue } from "./edit-queue";
import { AS_SUGGESTED, reviewOf } from "./review";

const REFUSED = "Change the draft";

/** One open draft: sends a person's edits, follows the analysis that each starts, and saves. */
@Injectable()
export class DraftSession {
  private readonly api = inject(Api);
  private readonly access = inject(Access);
  private readonly activity = inject(Activity);
  private readonly connection = inject(Connection);
  private readonly edits = new EditQueue<DraftChanges>((changes) => this.send(changes));
  private readonly asked = new Map<string, ColumnChanges>();
  private reading = new AbortController();
  private isClosed = false;

  readonly id = signal("");
  /** The draft as its last finished analysis left it. Null if there is no such draft. */
  readonly draft = signal<ReviewedDraftFragment | null | undefined>(undefined);
  /** The analysis that is being waited for. */
  readonly analysis = signal<{ fileName: string; job: JobStatusFragment | null } | undefined>(undefined);
  readonly failure = signal<Failure | undefined>(undefined);
  /** Whether it is being saved or discarded. */
  readonly isEnding = signal(false);

  readonly isSending = this.edits.isSending;
  readonly isUpdating = computed(() => this.edits.pending().length > 0 || this.analysis() !== undefined);
  readonly isLocked = computed(() => this.isEnding() || !this.access.canWrite());
  readonly review = computed(() => {
    const draft = this.draft();
    return draft ? reviewOf(draft, this.edits.pending(), this.asked) : undefined;
  });
  readonly description = computed(() => this.latest("description") ?? this.draft()?.description ?? "");
  readonly overrides = computed(() => this.latest("reading") ?? this.draft()?.choices.reading ?? {});
  readonly asOf = computed(() => {
    const edited = this.latest("asOf");
    return (edited === undefined ? this.draft()?.choices.asOf : edited) ?? "";
  });

  /** What a dataset's next version would do, with a person's latest choices. */
  readonly nextVersion = computed(() => {
    const next = this.draft()?.nextVersion;
    if (!next) return undefined;
    const [series, allowLoss] = [this.latest("series"), this.latest("allowLoss")];
    return { ...next, series: series ?? next.series, allowLoss: allowLoss ?? next.allowLoss };
  });

  readonly hasChoices = computed(() => {
    const choices = this.draft()?.choices;
    return !!choices && (choices.key || choices.join || choices.shape || choices.columns.length > 0);
  });

  constructor() {
    effect(() => {
      this.connection.revision();
      if (this.id() && !this.isEnding()) untracked(() => void this.read());
      else this.reading.abort();
    });
    inject(DestroyRef).onDestroy(() => {
      this.isClosed = true;
      this.reading.abort();
    });
  }

  edit(changes: DraftChanges): void {
    this.activity.dismiss(REFUSED);
    void this.edits.add(changes).then(() => this.read());
  }

  /** The way out where a choice makes the analysis itself fail, so that there is no proposal to edit. */
  forgetChoices(): void {
    const columns = this.draft()?.choices.columns.map(({ id }) => ({ id, ...AS_SUGGESTED }));
    this.edit({ key: null, join: null, shape: null });
    this.edit({ columns });
  }

  /** Merges the draft with every edit made so far, and gives whether that succeeded. */
  save(): Promise<boolean> {
    const title = `Save ${this.draft()?.fileName}`;
    return this.end((wereTaken) =>
      wereTaken ? this.activity.run(title, AcceptDraftDocument, { id: this.id() }) : Promise.resolve(false),
    );
  }

  /** Takes no more edits, waits for those on their way, and runs what does away with the draft. */
  async end(work: (wereTaken: boolean) => Promise<boolean>): Promise<boolean> {
    this.isEnding.set(true);
    const hasEnded = await work(await this.edits.drained());
    this.isEnding.set(hasEnded);
    return hasEnded && !this.isClosed;
  }

  /** Waits for the analysis, and shows its outcome. A later call takes over from an earlier one. */
  async read(): Promise<void> {
    this.reading.abort();
    if (this.isClosed || this.isEnding() || this.isSending()) return;
    this.reading = new AbortController();
    const { signal } = this.reading;
    const answered = this.edits.mark();
    try {
      const draft = await this.analysed(signal);
      if (signal.aborted) return;
      // A change that changes nothing has it analysed against the current master.
      if (draft?.isStale && this.access.canWrite() && (await this.send({}))) return await this.read();
      this.draft.set(draft);
      this.analysis.set(undefined);
      this.failure.set(undefined);
      answered();
    } catch (error) {
      const failure = Failure.from(error);
      if (failure.code === "NOT_FOUND") this.draft.set(null);
      // While the server is away, what is shown stays and the banner explains.
      else if (!signal.aborted && !(failure.code === "UNAVAILABLE" && this.draft()))
        this.failure.set(failure);
    }
  }

  private async analysed(signal: AbortSignal): Promise<ReviewedDraftFragment | null> {
    const id = this.id();
    for (;;) {
      const state = (await this.api.request(DraftProgressDocument, { id }, { signal })).draft?.analysed;
      if (!state) return null;
      if (state.status === "ANALYSING") {
        this.analysis.set(state);
        continue;
      }
      const { draft } = await this.api.request(DraftReviewDocument, { id }, { signal });
      if (draft?.status !== "ANALYSING") return draft;
    }
  }

  /** Sending an edit twice does no harm, so one that meets a lost connection is sent again. */
  private async send(changes: DraftChanges): Promise<boolean> {
    for (;;) {
      try {
        await this.api.request(ChangeDraftDocument, { id: this.id(), changes });
        for (const change of changes.columns ?? [])
          this.asked.set(change.id, { ...this.asked.get(change.id), ...change });
        return true;
      } catch (error) {
        const { code, message } = Failure.from(error);
        if (code !== "UNAVAILABLE") {
          this.activity.show({ id: REFUSED, title: REFUSED, state: "failed", detail: message });
          return false;
        }
        await this.connection.whenBack();
      }
    }
  }

  private latest<Field extends keyof DraftChanges>(field: Field): DraftChanges[Field] | undefined {
    return this.edits.pending().findLast((edit) => edit[field] !== undefined)?.[field];
  }
}
