import { Dialog } from "@angular/cdk/dialog";
import { ChangeDetectionStrategy, Component, computed, effect, inject, input } from "@angular/core";
import { RouterLink } from "@angular/router";
import { ListOrdered, TriangleAlert, Trophy } from "lucide";
import { Access } from "../api/access";
import { DatasetsDocument, WaitingDraftsDocument } from "../api/generated";
import { query } from "../api/query";
import { GridView } from "../grid/grid-view";
import { Pager } from "../grid/pager";
import { Icon } from "../ui/icon";
import { Loaded } from "../ui/loaded";
import { BytesPipe, CountPipe, MomentPipe } from "../ui/pipes";
import { Popover } from "../ui/popover";
import { Prose } from "../ui/prose";
import { ArrivalList } from "../versions/arrival-list";
import { DatasetDescription } from "./dataset-description";
import { DatasetMenu } from "./dataset-menu";
import { DropZone } from "./drop-zone";
import { joinWords } from "./join-words";
import { OrderDialog, ORDERS } from "./order-dialog";
import { Uploads } from "./uploads";
import { WaitingList } from "./waiting-list";

const POLL_MILLISECONDS = 500;

@Component({
  selector: "cv-datasets-page",
  imports: [
    ArrivalList,
    BytesPipe,
    CountPipe,
    DatasetDescription,
    DatasetMenu,
    DropZone,
    Icon,
    Loaded,
    MomentPipe,
    Pager,
    Popover,
    Prose,
    RouterLink,
    WaitingList,
  ],
  templateUrl: "./datasets-page.html",
  styleUrl: "./datasets-page.css",
  host: { class: "stack" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class DatasetsPage {
  readonly entity = input.required<string>();

  protected readonly icons = { ListOrdered, TriangleAlert, Trophy };
  protected readonly joinWords = joinWords;
  protected readonly access = inject(Access);
  protected readonly view = new GridView();
  protected readonly answer = query(DatasetsDocument, () => ({
    entity: this.entity(),
    ...this.view.window(),
  }));
  protected readonly waiting = query(WaitingDraftsDocument, () => ({ entity: this.entity() }));
  private readonly sender = inject(Uploads);
  private readonly dialog = inject(Dialog);

  protected readonly drafts = computed(() => this.waiting.value()?.entity?.drafts.nodes.toReversed() ?? []);
  protected readonly unlisted = computed(
    () => (this.waiting.value()?.entity?.drafts.totalCount ?? 0) - this.drafts().length,
  );
  protected readonly uploads = computed(() =>
    this.sender.all().filter(({ entity }) => entity === this.entity()),
  );

  constructor() {
    effect((onCleanup) => {
      this.sender.watched.set(this.entity());
      onCleanup(() => this.sender.watched.set(""));
    });
    effect((onCleanup) => {
      if (!this.drafts().some(({ status }) => status === "ANALYSING")) return;
      const timer = setTimeout(() => this.waiting.reload(), POLL_MILLISECONDS);
      onCleanup(() => clearTimeout(timer));
    });
  }

  protected reorder(kind: keyof typeof ORDERS): void {
    this.dialog.open(OrderDialog, { data: { entity: this.entity(), kind }, ariaLabel: ORDERS[kind].heading });
  }
}
