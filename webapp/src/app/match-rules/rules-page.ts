import { CdkMenu, CdkMenuItem, CdkMenuTrigger } from "@angular/cdk/menu";
import {
  ChangeDetectionStrategy,
  Component,
  computed,
  effect,
  inject,
  linkedSignal,
  signal,
  untracked,
} from "@angular/core";
import { Ellipsis } from "lucide";
import { Activity, saveFile } from "../api/activity";
import { Api } from "../api/api";
import { PreviewRulesDocument, SavedRulesDocument, SetMatchRulesDocument } from "../api/generated";
import { query } from "../api/query";
import { DataGrid } from "../grid/data-grid";
import { GridView } from "../grid/grid-view";
import { itemTable } from "../reconcile/items";
import { LISTS, MATCHED } from "../reconcile/lists";
import { Session } from "../reconcile/session";
import { ReconcileWork } from "../reconcile/work";
import { Address } from "../ui/address";
import { number } from "../ui/format";
import { Icon } from "../ui/icon";
import { Loaded } from "../ui/loaded";
import { Prose } from "../ui/prose";
import { Questions } from "../ui/question";
import { hasFault } from "./faults";
import { type Rules, rulesOf } from "./rules";
import { RulesEditor } from "./rules-editor";

/** A preview pairs all the rows, so above this it waits to be asked for. */
const MOST_LIVE_ROWS = 200_000;
/** Long enough to type a number. */
const PAUSE_MILLISECONDS = 300;

const isSame = (a?: Rules, b?: Rules): boolean => a === b || JSON.stringify(a) === JSON.stringify(b);

/** Edits the rules, beside what they would give. */
@Component({
  selector: "cv-rules-page",
  imports: [CdkMenu, CdkMenuItem, CdkMenuTrigger, DataGrid, Icon, Loaded, Prose, RulesEditor],
  templateUrl: "./rules-page.html",
  styleUrl: "./rules-page.css",
  host: { "(window:beforeunload)": "warn($event)" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class RulesPage {
  protected readonly Ellipsis = Ellipsis;
  protected readonly lists = LISTS.filter(({ id }) => id);
  protected readonly session = inject(Session);
  protected readonly view = new GridView("", { usualSize: 10 });
  private readonly work = inject(ReconcileWork);
  private readonly activity = inject(Activity);
  private readonly questions = inject(Questions);
  private readonly api = inject(Api);
  private isSaving = false;

  /** Rules that someone else saves do not take the place of a person's unsaved changes. */
  protected readonly draft = linkedSignal<Rules | undefined, Rules | undefined>({
    source: this.session.rules,
    computation: (saved, before) => (before && !isSame(before.source, before.value) ? before.value : saved),
  });
  protected readonly isChanged = computed(() => !isSame(this.draft(), this.session.rules()));
  /** The columns of the latest files, which the next run reads. */
  protected readonly sides = computed(() => {
    const { left, right } = this.session.shown() ?? {};
    return left && right
      ? { left: { ...left, name: left.fileName }, right: { ...right, name: right.fileName } }
      : undefined;
  });
  protected readonly hasFault = computed(() => {
    const [draft, sides] = [this.draft(), this.sides()];
    return !draft || !sides || hasFault(draft, sides);
  });
  protected readonly isLive = computed(() =>
    Object.values(this.sides() ?? {}).every(({ rowCount }) => rowCount <= MOST_LIVE_ROWS),
  );

  protected readonly previewed = signal<Rules | undefined>(undefined);
  private readonly rows = inject(Address).text("rows");
  protected readonly list = computed(() => this.lists.find(({ path }) => path === this.rows()) ?? MATCHED);
  protected readonly preview = query(PreviewRulesDocument, () => {
    const [rules, list] = [this.previewed(), this.list().id];
    return rules && list && { id: this.session.id(), rules, list, ...this.view.window() };
  });
  protected readonly isAsked = computed(() => isSame(this.previewed(), this.draft()));
  protected readonly refusal = computed(() => (this.isAsked() ? (this.preview.error()?.message ?? "") : ""));
  private readonly latest = computed(() => this.preview.value()?.reconciliation?.preview);
  /** What the rules as they stand come to, if that is known. */
  protected readonly outcome = computed(() => {
    if (this.isAsked() && !this.preview.isLoading() && !this.preview.error()) return this.latest();
    return this.isChanged() ? undefined : this.session.result();
  });
  protected readonly counts = computed(() => {
    const [saved, latest] = [this.session.result(), this.outcome() ?? this.latest()];
    return this.lists.map(({ label, count, id }) => {
      const [before, after] = [saved && count?.(saved), latest && count?.(latest)];
      const change = (after ?? before ?? 0) - (before ?? 0);
      return {
        label,
        before: number(before ?? 0),
        after: after === undefined ? "" : number(after),
        change: change === 0 ? "" : `${change > 0 ? "+" : "−"}${number(Math.abs(change))}`,
        tone: change > 0 === (id === "MATCHED") ? "good" : "warn",
      };
    });
  });
  protected readonly table = computed(() => {
    const latest = this.latest();
    return latest && itemTable(untracked(this.list), latest.items, latest);
  });

  constructor() {
    effect((onCleanup) => {
      const draft = this.draft();
      if (!this.isLive() || this.hasFault()) return;
      const timer = setTimeout(
        () => this.previewed.set(draft),
        untracked(this.previewed) ? PAUSE_MILLISECONDS : 0,
      );
      onCleanup(() => clearTimeout(timer));
    });
  }

  /** The router asks this before it leaves the page. */
  async mayLeave(): Promise<boolean> {
    if (!this.isChanged() || !this.session.shown() || this.isSaving) return true;
    return this.questions.confirm({
      heading: "Leave without saving?",
      text: "Your changes to the rules will be lost.",
      action: "Leave",
    });
  }

  protected warn(event: Event): void {
    if (this.isChanged() && !this.isSaving) event.preventDefault();
  }

  protected async save(rules: Rules | null): Promise<void> {
    const [id, sent] = [this.session.id(), this.draft()];
    this.isSaving = true;
    if (await this.work.run("Save the rules", SetMatchRulesDocument, { id, rules })) {
      // The server writes rules in its own way, and what it has kept must not look like a change.
      const saved = await this.activity.attempt("Read the rules", () =>
        this.api.request(SavedRulesDocument, { id }),
      );
      const kept = saved?.reconciliation?.rules;
      if (kept && this.draft() === sent) this.draft.set(rulesOf(kept));
    }
    this.isSaving = false;
  }

  protected async findAgain(): Promise<void> {
    const isAgreed = await this.questions.confirm({
      heading: "Find the rules again?",
      text: "The rules that Converge finds take the place of these. Pairs made by hand, and notes, stay.",
      action: "Find the rules",
    });
    if (isAgreed) await this.save(null);
  }

  protected download(): void {
    saveFile(
      "rules.json",
      new Blob([`${JSON.stringify(this.draft(), null, 2)}\n`], { type: "application/json" }),
    );
  }

  protected upload(file: File | undefined): void {
    if (!file) return;
    void this.activity.attempt(`Read ${file.name} as rules`, async () =>
      this.draft.set(rulesOf(JSON.parse(await file.text()))),
    );
  }
}
