import { ChangeDetectionStrategy, Component, computed, inject, input } from "@angular/core";
import { RouterLink } from "@angular/router";
import { CircleAlert, FileText, X } from "lucide";
import { Access } from "../api/access";
import type { WaitingDraftFragment } from "../api/generated";
import { Bar } from "../ui/bar";
import { Icon } from "../ui/icon";
import { BytesPipe, CountPipe, SharePipe } from "../ui/pipes";
import { Prose } from "../ui/prose";
import { type Draft, Drafts, isNewDataset } from "./drafts";
import { type Upload, Uploads } from "./uploads";

/** The files that are not in the master yet: drafts in the order of their review, and then uploads. */
@Component({
  selector: "cv-waiting-list",
  imports: [Bar, BytesPipe, CountPipe, Icon, Prose, RouterLink, SharePipe],
  templateUrl: "./waiting-list.html",
  styleUrl: "./waiting-list.css",
  host: { class: "card", role: "region", "aria-label": "Waiting for review" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class WaitingList {
  readonly drafts = input.required<readonly WaitingDraftFragment[]>();
  /** The datasets of which a draft may be the next version. */
  readonly datasets = input.required<readonly { id: string; name: string }[]>();
  readonly uploads = input.required<readonly Upload[]>();
  /** The later drafts, which are not among `drafts`. */
  readonly unlisted = input.required<readonly Draft[]>();
  /** Whether there may be a draft that is in neither list yet, which accepting all would pass over. */
  readonly isStale = input.required<boolean>();

  protected readonly icons = { CircleAlert, FileText, X };
  protected readonly access = inject(Access);
  protected readonly actions = inject(Drafts);
  protected readonly sender = inject(Uploads);
  /** A file that could not be analysed needs a person first. */
  protected readonly acceptable = computed(() =>
    [...this.drafts().filter(({ status }) => status !== "FAILED"), ...this.unlisted()].filter(isNewDataset),
  );
  protected readonly isBusy = computed(
    () =>
      this.isStale() ||
      this.uploads().some(({ failure }) => !failure) ||
      this.drafts().some(({ id }) => this.actions.accepting().includes(id)),
  );

  protected nameOf({ datasetId }: WaitingDraftFragment): string {
    return this.datasets().find(({ id }) => id === datasetId)?.name ?? "a dataset";
  }

  protected async discard(draft: WaitingDraftFragment): Promise<void> {
    if (await this.actions.confirmDiscard(draft)) await this.actions.discard(draft);
  }
}
