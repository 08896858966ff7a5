import { computed, inject, Injectable, Injector, runInInjectionContext, signal } from "@angular/core";
import { Activity } from "../api/activity";
import { Api } from "../api/api";
import { Connection } from "../api/connection";
import { Failure } from "../api/failure";
import {
  EditRowsDocument,
  type ListedRoundFragment,
  RoundsDocument,
  type RowChange,
  type Signature,
  UndoEditsDocument,
} from "../api/generated";
import { undoQuestion } from "../edits/wording";
import { Questions } from "../ui/question";
import type { Feed } from "../versions/arrivals";
import type { Change } from "./working-table";

/** Sends one dataset's changes and undos one at a time, in order, each as a round of its own. */
export class RowEditor {
  private readonly api = inject(Api);
  private readonly activity = inject(Activity);
  private readonly connection = inject(Connection);
  private readonly questions = inject(Questions);
  private readonly queued = signal(0);
  private queue: Promise<unknown> = Promise.resolve();
  /** What this tab has done, oldest first: the version of the master that a change made, or its refusal. */
  private readonly own: (number | Change)[] = [];
  private undos = 0;

  /** The changes to lay over the server's rows, oldest first. */
  readonly changes = signal<readonly Change[]>([]);
  readonly refused = computed(() => this.changes().filter(({ refusal }) => refusal));
  readonly busy = this.queued.asReadonly();
  /** Whether its grid is on screen. If not, the job indicator says what is refused. */
  isWatched = false;

  constructor(private readonly feed: Feed) {}

  /** Shows a change at once. If it is refused, it stays in `refused` until it is forgotten or typed over. */
  add(change: RowChange, title: string, signature: Signature): void {
    const added: Change = { change, title };
    const isSameCell = ({ change: { setCell } }: Change): boolean =>
      !!setCell && setCell.row === change.setCell?.row && setCell.column === change.setCell.column;
    const replace = (settled: Change): void =>
      this.changes.update((all) => all.map((other) => (other === added ? settled : other)));
    this.changes.update((all) => [...all.filter((other) => !(other.refusal && isSameCell(other))), added]);
    void this.inTurn(async () => {
      try {
        replace({ ...added, version: await this.carryOut(change, signature) });
      } catch (error) {
        const isTypedOver = (this.changes().findLast(isSameCell) ?? added) !== added;
        if (isTypedOver) return this.forget((other) => other === added);
        const refused = { ...added, refusal: Failure.from(error).message };
        replace(refused);
        this.own.push(refused);
        if (!this.isWatched)
          this.activity.show({ id: title, title, state: "failed", detail: refused.refusal });
      }
    });
  }

  /** Makes a change in its turn, and rejects if it is refused. Gives the version of the master that has it. */
  send(change: RowChange, signature: Signature): Promise<number> {
    return this.inTurn(() => this.carryOut(change, signature));
  }

  forget(isGone: (change: Change) => boolean): void {
    if (this.changes().some(isGone)) this.changes.update((all) => all.filter((change) => !isGone(change)));
  }

  /** Takes back the dataset's last round. There is no redo, so it asks first unless this tab made that round. */
  undo(): void {
    const [title, turn] = ["Undo", this.undos];
    this.activity.dismiss(title);
    this.inTurn(async () => {
      if (turn !== this.undos) return;
      // A refusal that still shows is taken back like any change, and one that was discarded is passed over.
      let mine = this.own.at(-1);
      while (typeof mine === "object") {
        const refused = mine;
        this.own.pop();
        if (this.changes().includes(refused)) return this.forget((change) => change === refused);
        mine = this.own.at(-1);
      }
      const [round, made] = await Promise.all([
        this.lastRound(),
        mine ? this.lastRound(mine).catch(() => null) : null,
      ]);
      if (!round) return this.activity.confirm("There is nothing to undo");
      if (round.id === made?.id) this.own.pop();
      else {
        // Presses beyond the tab's own changes are not each worth a question.
        this.undos++;
        if (!(await this.questions.confirm(undoQuestion(round)))) return;
      }
      await this.activity.carryOut(UndoEditsDocument, { entity: this.feed.entity, round: round.id });
      this.activity.confirm(`Undone: ${round.summary}`);
    }).catch((error: unknown) =>
      this.activity.show({ id: title, title, state: "failed", detail: Failure.from(error).message }),
    );
  }

  private inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    this.queued.update((queued) => queued + 1);
    const result = this.queue.then(work).finally(() => this.queued.update((queued) => queued - 1));
    this.queue = result.catch(() => undefined);
    return result;
  }

  /** Setting a cell twice does no harm, so that is sent again after a lost connection. */
  private async carryOut(change: RowChange, signature: Signature): Promise<number> {
    for (;;) {
      await this.connection.whenBack();
      try {
        const variables = { dataset: this.feed.id, changes: [change], signature };
        const version = await this.activity.carryOut(EditRowsDocument, variables);
        this.own.push(version);
        return version;
      } catch (error) {
        if (Failure.from(error).code !== "UNAVAILABLE" || !change.setCell) throw error;
      }
    }
  }

  private async lastRound(version?: number): Promise<ListedRoundFragment | undefined> {
    const { entity, id: dataset } = this.feed;
    return (await this.api.request(RoundsDocument, { entity, version, dataset, first: 1 })).entity?.editRounds
      .nodes[0];
  }
}

/** Keeps each dataset's editor, so that leaving its page loses no change. */
@Injectable({ providedIn: "root" })
export class RowEditors {
  private readonly injector = inject(Injector);
  private readonly editors = new Map<string, RowEditor>();

  constructor() {
    addEventListener("beforeunload", (event) => {
      if ([...this.editors.values()].some((editor) => editor.busy() > 0)) event.preventDefault();
    });
  }

  of(feed: Feed): RowEditor {
    const editor =
      this.editors.get(feed.id) ?? runInInjectionContext(this.injector, () => new RowEditor(feed));
    this.editors.set(feed.id, editor);
    return editor;
  }
}
