import { Dialog } from "@angular/cdk/dialog";
import { ChangeDetectionStrategy, Component, computed, effect, inject, input } from "@angular/core";
import { RouterLink } from "@angular/router";
import { ListOrdered, SearchX, TriangleAlert, Trophy } from "lucide";
import { Access } from "../api/access";
import { DatasetsDocument, DraftNamesDocument, WaitingDraftsDocument } from "../api/generated";
import { query } from "../api/query";
import { GridView } from "../grid/grid-view";
import { Pager } from "../grid/pager";
import { Empty } from "../ui/empty";
import { Icon } from "../ui/icon";
import { Loaded } from "../ui/loaded";
import { BytesPipe, CountPipe, MomentPipe } from "../ui/pipes";
import { Popover } from "../ui/popover";
import { Prose } from "../ui/prose";
import { SearchBox } from "../ui/search-box";
import { ArrivalList } from "../versions/arrival-list";
import { DatasetDescription } from "./dataset-description";
import { DatasetMenu } from "./dataset-menu";
import { DropZone } from "./drop-zone";
import { joinWords } from "./join-words";
import { OrderDialog, ORDERS } from "./order-dialog";
import { isListStale } from "./stale-list";
import { Uploads } from "./uploads";
import { WaitingList } from "./waiting-list";

const POLL_MILLISECONDS = 500;
/** Listing an adopted draft starts its analysis, so only the oldest are listed. */
const DRAFTS_LISTED = 10;
/** Fewer are all in sight. */
const SEARCHED_FROM = 10;

@Component({
  selector: "cv-datasets-page",
  imports: [
    ArrivalList,
    BytesPipe,
    CountPipe,
    DatasetDescription,
    DatasetMenu,
    DropZone,
    Empty,
    Icon,
    Loaded,
    MomentPipe,
    Pager,
    Popover,
    Prose,
    RouterLink,
    SearchBox,
    WaitingList,
  ],
  templateUrl: "./datasets-page.html",
  styleUrl: "./datasets-page.css",
  host: { class: "stack" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class DatasetsPage {
  readonly entity = input.required<string>();

  protected readonly icons = { ListOrdered, SearchX, TriangleAlert, Trophy };
  protected readonly joinWords = joinWords;
  protected readonly access = inject(Access);
  protected readonly view = new GridView();
  protected readonly answer = query(DatasetsDocument, () => ({
    entity: this.entity(),
    search: this.view.search() || undefined,
    ...this.view.window(),
  }));
  protected readonly SEARCHED_FROM = SEARCHED_FROM;
  protected readonly names = query(DraftNamesDocument, () => ({ entity: this.entity() }));
  protected readonly waiting = query(WaitingDraftsDocument, () => {
    const total = this.names.value()?.entity?.drafts.totalCount;
    if (total === undefined) return undefined;
    return { entity: this.entity(), first: DRAFTS_LISTED, offset: Math.max(total - DRAFTS_LISTED, 0) };
  });
  private readonly sender = inject(Uploads);
  private readonly dialog = inject(Dialog);

  protected readonly drafts = computed(() => this.waiting.value()?.entity?.drafts.nodes.toReversed() ?? []);
  protected readonly unlisted = computed(() => {
    const later = this.names.value()?.entity?.drafts.nodes.slice(0, -DRAFTS_LISTED).toReversed() ?? [];
    return later.filter((draft) => this.drafts().every(({ id }) => id !== draft.id));
  });
  protected readonly isStale = computed(() =>
    isListStale(
      { drafts: this.names.value()?.entity?.drafts.nodes ?? [], isLoading: this.names.isLoading() },
      { drafts: [...this.drafts(), ...this.unlisted()], isLoading: this.waiting.isLoading() },
    ),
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
