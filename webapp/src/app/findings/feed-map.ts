import { ChangeDetectionStrategy, Component, computed, inject, input, signal } from "@angular/core";
import { RouterLink } from "@angular/router";
import { ArrowLeft, SearchX } from "lucide";
import { FeedMapDocument, type ListedEntityFragment } from "../api/generated";
import { query } from "../api/query";
import { GridView } from "../grid/grid-view";
import { Pager } from "../grid/pager";
import { Empty } from "../ui/empty";
import { Icon } from "../ui/icon";
import { Loaded } from "../ui/loaded";
import { OptionList } from "../ui/option-list";
import { CountPipe, SharePipe } from "../ui/pipes";
import { Popover } from "../ui/popover";
import { SearchBox } from "../ui/search-box";
import { contains } from "../ui/text";
import { EntityChoice } from "./entity-choice";
import { ARC_WIDTH, arcsOf, groupFeeds, ROW_HEIGHT, splitPath } from "./feed-groups";
import { findingsOf, Report } from "./report";

/** Two lines of three. Where there are more, the last place opens a list. */
const PLACES = 6;

/** One entity's feeds: a row for each that stays, its overlaps on the left, and those that it lets go on the right. */
@Component({
  selector: "cv-feed-map",
  imports: [
    CountPipe,
    Empty,
    EntityChoice,
    Icon,
    Loaded,
    OptionList,
    Pager,
    Popover,
    RouterLink,
    SearchBox,
    SharePipe,
  ],
  templateUrl: "./feed-map.html",
  styleUrls: ["./map.css", "./feed-map.css"],
  host: {
    class: "card",
    role: "region",
    "[attr.aria-label]": "'Map of ' + entity().name",
    "[style.--row.px]": "ROW_HEIGHT",
    "[style.--arcs.px]": "ARC_WIDTH",
  },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class FeedMap {
  readonly entity = input.required<ListedEntityFragment>();

  protected readonly icons = { ArrowLeft, SearchX };
  protected readonly ROW_HEIGHT = ROW_HEIGHT;
  protected readonly ARC_WIDTH = ARC_WIDTH;
  protected readonly splitPath = splitPath;
  protected readonly report = inject(Report);
  protected readonly view = new GridView("", { usualSize: 12 });
  protected readonly answer = query(FeedMapDocument, () => this.report.ask({ entity: this.entity().name }));
  protected readonly feeds = computed(() => findingsOf(this.answer.value())?.feeds);
  private readonly groups = computed(() => groupFeeds(this.feeds()?.nodes ?? []));

  protected readonly found = computed(() =>
    this.groups().flatMap((group) => {
      if (contains(group.keeper?.name ?? "", this.view.search())) return [group];
      const going = group.going.filter(({ name }) => contains(name, this.view.search()));
      return going.length > 0 ? [{ ...group, going }] : [];
    }),
  );
  protected readonly rows = computed(() =>
    this.view.slice(this.found()).map((group) => ({
      ...group,
      named: group.going.slice(0, group.going.length > PLACES ? PLACES - 1 : PLACES),
      options: group.going.map(({ name }) => ({ value: name, label: name })),
    })),
  );
  protected readonly arcs = computed(() => arcsOf(this.rows()));

  protected readonly pointed = signal("");
  protected readonly focus = computed(() => this.pointed() || this.report.feed());
  protected readonly holders = computed(() => {
    const feed = this.feeds()?.nodes.find(({ name }) => name === this.focus());
    return new Set(feed?.holders.map(({ name }) => name));
  });
}
