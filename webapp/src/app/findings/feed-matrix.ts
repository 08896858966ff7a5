import { ChangeDetectionStrategy, Component, computed, inject } from "@angular/core";
import { SearchX } from "lucide";
import { FeedMatrixDocument } from "../api/generated";
import { query } from "../api/query";
import { GridView } from "../grid/grid-view";
import { Pager } from "../grid/pager";
import { Empty } from "../ui/empty";
import { count } from "../ui/format";
import { Loaded } from "../ui/loaded";
import { CountPipe } from "../ui/pipes";
import { SearchBox } from "../ui/search-box";
import { EntityChoice } from "./entity-choice";
import { findingsOf, Report } from "./report";

/** One entity's feeds by its attributes. Those that alone have most come first. */
@Component({
  selector: "cv-feed-matrix",
  imports: [CountPipe, Empty, EntityChoice, Loaded, Pager, SearchBox],
  templateUrl: "./feed-matrix.html",
  styleUrls: ["./map.css", "./feed-matrix.css"],
  host: { class: "card" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class FeedMatrix {
  protected readonly SearchX = SearchX;
  protected readonly report = inject(Report);
  protected readonly view = new GridView();
  protected readonly across = new GridView("attributes-");
  protected readonly entity = computed(() => (this.report.entity() ?? this.report.entities()[0])?.name ?? "");
  protected readonly answer = query(FeedMatrixDocument, () =>
    this.report.ask({
      entity: this.entity(),
      search: this.view.search() || undefined,
      ...this.view.window(),
    }),
  );
  protected readonly page = computed(() => findingsOf(this.answer.value()));

  /** The key comes first, and then what most feeds have. */
  protected readonly attributes = computed(() => {
    const { key = [], attributes = [] } = this.page()?.entity ?? {};
    return attributes
      .map((attribute, position) => ({ ...attribute, position, isKey: key.includes(attribute.name) }))
      .sort((a, b) => Number(b.isKey) - Number(a.isKey) || b.feedCount - a.feedCount);
  });
  protected readonly columns = computed(() => this.across.slice(this.attributes()));
  protected readonly rows = computed(() =>
    (this.page()?.feeds.nodes ?? []).map(({ name, canRetire, attributes, ownCells }) => {
      const has = new Set(attributes);
      const own = new Map(ownCells.map(({ name, cellCount }) => [name, cellCount]));
      const cells = this.columns().map(({ name, position }) => {
        if (!has.has(position)) return undefined;
        const alone = own.get(name);
        const words = alone ? `It alone has ${count(alone, "cell")}` : "All held elsewhere";
        return { isOwn: !!alone, words, title: `${name}: ${words}` };
      });
      return { name, canRetire, cells };
    }),
  );
}
