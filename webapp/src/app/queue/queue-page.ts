import { ChangeDetectionStrategy, Component, effect, inject } from "@angular/core";
import { RouterLink } from "@angular/router";
import { CircleCheck, X } from "lucide";
import { Access } from "../api/access";
import { type QueuedDraftFragment, ReviewQueueDocument } from "../api/generated";
import { query } from "../api/query";
import { Drafts } from "../datasets/drafts";
import { GridView } from "../grid/grid-view";
import { Pager } from "../grid/pager";
import { Empty } from "../ui/empty";
import { Icon } from "../ui/icon";
import { Loaded } from "../ui/loaded";
import { BytesPipe } from "../ui/pipes";
import { Prose } from "../ui/prose";

const POLL_MILLISECONDS = 1000;

/** The drafts of all entities, each with the reason why it waits. */
@Component({
  selector: "cv-queue-page",
  imports: [BytesPipe, Empty, Icon, Loaded, Pager, Prose, RouterLink],
  templateUrl: "./queue-page.html",
  styleUrl: "./queue-page.css",
  host: { class: "stack page listing" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class QueuePage {
  protected readonly icons = { CircleCheck, X };
  protected readonly access = inject(Access);
  protected readonly actions = inject(Drafts);
  /** Listing an adopted draft starts its analysis, so a page is short. */
  protected readonly view = new GridView("", { usualSize: 10 });
  protected readonly answer = query(ReviewQueueDocument, this.view.window);

  constructor() {
    effect((onCleanup) => {
      const queue = this.answer.value()?.reviewQueue;
      if (!queue || this.answer.isLoading()) return;
      // The last draft of the last page has been dealt with.
      const last = Math.max(Math.ceil(queue.totalCount / this.view.size()), 1);
      if (this.view.page() > last) this.view.narrow({ page: last > 1 ? last : null }, { replace: true });
      if (!queue.nodes.some(({ status }) => status === "ANALYSING")) return;
      const timer = setTimeout(() => this.answer.reload(), POLL_MILLISECONDS);
      onCleanup(() => clearTimeout(timer));
    });
  }

  protected async discard(draft: QueuedDraftFragment): Promise<void> {
    if (await this.actions.confirmDiscard(draft)) await this.actions.discard(draft);
  }
}
