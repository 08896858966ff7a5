import { ChangeDetectionStrategy, Component, computed, inject, input, signal } from "@angular/core";
import { Router, RouterLink } from "@angular/router";
import { CircleCheck, PencilLine, Pin, Sparkles } from "lucide";
import { Access } from "../api/access";
import { Activity } from "../api/activity";
import { EditsOverviewDocument, PinEditsDocument } from "../api/generated";
import { query } from "../api/query";
import { Address } from "../ui/address";
import { Empty } from "../ui/empty";
import { Icon } from "../ui/icon";
import { Loaded } from "../ui/loaded";
import { CountPipe } from "../ui/pipes";
import { Questions } from "../ui/question";
import { SignatureButton } from "../ui/signature";
import { EditList } from "./edit-list";
import { RoundList } from "./round-list";
import { RuleList } from "./rule-list";
import { countsInWords, total } from "./wording";

/** An entity's edits, or one dataset's: those that wait for review, all of them, the rules and the rounds. */
@Component({
  selector: "cv-edits-page",
  imports: [CountPipe, EditList, Empty, Icon, Loaded, RoundList, RouterLink, RuleList, SignatureButton],
  templateUrl: "./edits-page.html",
  styles: `
    :host {
      --gap: var(--s3);
    }
    select {
      max-width: 220px;
    }
    .notice a {
      font-weight: 600;
      text-decoration: underline;
    }
  `,
  host: { class: "stack" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class EditsPage {
  readonly entity = input.required<string>();

  protected readonly icons = { CircleCheck, PencilLine, Pin, Sparkles };
  protected readonly total = total;
  protected readonly countsInWords = countsInWords;
  protected readonly access = inject(Access);
  private readonly activity = inject(Activity);
  private readonly questions = inject(Questions);
  private readonly router = inject(Router);
  private readonly wantedTab = inject(Address).text("tab");
  private readonly wantedDataset = inject(Address).text("dataset");

  protected readonly note = signal("");
  protected readonly answer = query(EditsOverviewDocument, () => ({ entity: this.entity() }));
  protected readonly datasets = computed(() => this.answer.value()?.entity?.datasets.nodes ?? []);
  protected readonly dataset = computed(() => this.datasets().find(({ id }) => id === this.wantedDataset()));
  protected readonly counts = computed(() => (this.dataset() ?? this.answer.value()?.entity)?.editCounts);
  protected readonly scope = computed(() => ({ entity: this.entity(), dataset: this.dataset()?.id }));
  protected readonly tab = computed(() => ["all", "rules", "rounds"].find((tab) => tab === this.wantedTab()));
  /** Pins are a dataset's, so they are offered where there is only one that could be meant. */
  protected readonly pinnable = computed(
    () => this.dataset() ?? (this.datasets().length === 1 ? this.datasets()[0] : undefined),
  );
  protected readonly isPinned = computed(() => this.pinnable()?.pinsEdits ?? false);

  protected narrow(dataset: string): void {
    void this.router.navigate([], { queryParams: { tab: this.tab(), dataset: dataset || undefined } });
  }

  protected async pin({ id, name }: { id: string; name: string }): Promise<void> {
    const pinned = !this.isPinned();
    const question = {
      heading: "Pin all edits of this dataset?",
      text: `The edits of \`${name}\`, and later ones, will apply whenever their keys match. A newer value in the source is then overwritten without review.`,
      action: "Pin all",
    };
    if (pinned && !(await this.questions.confirm(question))) return;
    await this.activity.run(pinned ? "Pin the edits" : "Unpin the edits", PinEditsDocument, {
      dataset: id,
      pinned,
    });
  }
}
