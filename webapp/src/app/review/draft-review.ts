import { ChangeDetectionStrategy, Component, computed, effect, inject, input } from "@angular/core";
import { Router, RouterLink } from "@angular/router";
import { ArrowLeft, CircleAlert, FileCheck, ScanSearch, TriangleAlert } from "lucide";
import { Activity } from "../api/activity";
import { Connection } from "../api/connection";
import { ReviewSurroundingsDocument } from "../api/generated";
import { query } from "../api/query";
import { Drafts, isNewDataset } from "../datasets/drafts";
import { Address } from "../ui/address";
import { Bar } from "../ui/bar";
import { Empty } from "../ui/empty";
import { ErrorView } from "../ui/error-view";
import { count } from "../ui/format";
import { Icon } from "../ui/icon";
import { Loaded } from "../ui/loaded";
import { CountPipe } from "../ui/pipes";
import { Prose } from "../ui/prose";
import { Arrivals } from "../versions/arrivals";
import { ColumnList } from "./column-list";
import { DraftRows } from "./draft-rows";
import { DraftSession } from "./draft-session";
import { EffectCard } from "./effect-card";
import { FileCard } from "./file-card";
import { JoinCard } from "./join-card";
import { KeyCard } from "./key-card";
import { ReadingForm } from "./reading-form";
import { VersionCard } from "./version-card";
import { effectInBrief } from "./wording";

/** More than these would push the columns off the screen. The columns' own rows show the rest. */
const NOTICES_SHOWN = 3;

@Component({
  selector: "cv-draft-review",
  imports: [
    Bar,
    ColumnList,
    CountPipe,
    DraftRows,
    EffectCard,
    Empty,
    ErrorView,
    FileCard,
    Icon,
    JoinCard,
    KeyCard,
    Loaded,
    Prose,
    ReadingForm,
    RouterLink,
    VersionCard,
  ],
  providers: [DraftSession],
  templateUrl: "./draft-review.html",
  styleUrl: "./draft-review.css",
  host: { class: "stack", "(window:beforeunload)": "warn($event)" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class DraftReview {
  readonly entity = input.required<string>();
  readonly id = input.required<string>();

  protected readonly icons = { ArrowLeft, CircleAlert, FileCheck, ScanSearch, TriangleAlert };
  protected readonly session = inject(DraftSession);
  protected readonly address = inject(Address);
  private readonly activity = inject(Activity);
  private readonly connection = inject(Connection);
  private readonly drafts = inject(Drafts);
  private readonly arrivals = inject(Arrivals);
  private readonly router = inject(Router);
  protected readonly surroundings = query(ReviewSurroundingsDocument, () => ({ entity: this.entity() }));

  protected readonly tab = this.address.text("tab");
  /** The page of the review queue that it was opened from, or "". */
  protected readonly queue = this.address.text("queue");
  protected readonly wayBack = computed(() =>
    this.queue()
      ? this.router.createUrlTree(["/review"], {
          queryParams: this.queue() === "1" ? {} : { page: this.queue() },
        })
      : this.router.createUrlTree(["/entities", this.entity(), "datasets"]),
  );
  protected readonly attributes = computed(() => this.surroundings.value()?.entity?.attributes.nodes ?? []);
  /** The first dataset has nothing before it to join. */
  protected readonly joinable = computed(() =>
    this.surroundings.value()?.entity?.datasets.nodes[0]?.id === this.session.draft()?.datasetId
      ? []
      : this.attributes(),
  );
  protected readonly fileName = computed(() => {
    const listed = this.surroundings.value()?.entity?.drafts.nodes.find(({ id }) => id === this.id());
    return (this.session.draft() ?? this.session.analysis() ?? listed)?.fileName ?? "";
  });
  /** The other new files that wait, oldest first. A change to a dataset is no part of their queue. */
  protected readonly waiting = computed(() => {
    const drafts = this.surroundings.value()?.entity?.drafts.nodes ?? [];
    const own = this.session.draft();
    if (this.queue() || (own && !isNewDataset(own))) return [];
    return drafts.filter((draft) => draft.id !== this.id() && isNewDataset(draft)).toReversed();
  });

  protected readonly isBlocked = computed(
    () => !this.session.isUpdating() && this.session.review()?.effect.problems.length !== 0,
  );
  protected readonly status = computed(() => {
    const review = this.session.review();
    if (this.connection.isLost() && this.session.isSending())
      return "Your changes will be sent when the server is back.";
    if (this.session.isEnding()) return "Working…";
    if (!review) return "";
    if (this.session.isUpdating()) return "Checking on all rows…";
    const doubtful = review.columns.filter(({ mapping }) => mapping.doubt).length;
    const doubts = doubtful > 0 ? ` ${count(doubtful, "column is", "columns are")} doubtful.` : "";
    return effectInBrief(review.effect) + doubts;
  });
  protected readonly notices = computed(() => {
    const review = this.session.review();
    // The version's own card asks about a loss.
    const problems = review?.effect.problems.filter(({ kind }) => kind !== "LOSS_UNCONFIRMED") ?? [];
    const all = [
      ...problems.map(({ message }) => ({ message, isProblem: true })),
      ...(review?.proposal.warnings ?? []).map((message) => ({ message, isProblem: false })),
    ];
    const doubt = this.queue() ? this.session.draft()?.doubt : null;
    if (doubt && !all.some(({ message }) => doubt.includes(message)))
      all.unshift({ message: doubt, isProblem: false });
    const shown = this.allNotices() ? all : all.slice(0, NOTICES_SHOWN);
    return { shown, more: all.length - shown.length };
  });
  private readonly allNotices = this.address.text("notices");

  constructor() {
    effect(() => this.session.id.set(this.id()));
  }

  protected async save(): Promise<void> {
    // A text box commits when it loses the focus, which a click does not take from it in every browser.
    if (document.activeElement instanceof HTMLInputElement) document.activeElement.blur();
    const draft = this.session.draft();
    if (!(await this.session.save())) return;
    if (draft?.isVersion && !this.queue())
      this.arrivals.announce({ entity: this.entity(), id: draft.datasetId });
    await this.goOn();
  }

  protected async discard(): Promise<void> {
    const { isChange = false, isVersion = false } = this.session.draft() ?? {};
    const draft = { id: this.id(), fileName: this.fileName(), isChange, isVersion };
    if (!(await this.drafts.confirmDiscard(draft))) return;
    if (await this.session.end(() => this.drafts.discard(draft))) await this.goOn();
  }

  protected cancel(job: string): void {
    this.activity.cancel(job, `Analyse ${this.fileName()}`);
  }

  protected warn(event: Event): void {
    if (this.session.isSending()) event.preventDefault();
  }

  private async goOn(): Promise<void> {
    const [next] = this.waiting();
    const url = next
      ? this.router.createUrlTree(["/entities", this.entity(), "drafts", next.id])
      : this.wayBack();
    await this.router.navigateByUrl(url, { replaceUrl: true });
    scrollTo({ top: 0 });
  }
}
