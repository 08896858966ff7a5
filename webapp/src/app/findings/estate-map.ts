import { ChangeDetectionStrategy, Component, computed, inject, signal } from "@angular/core";
import { RouterLink } from "@angular/router";
import { SearchX } from "lucide";
import { FoundRelationshipsDocument, type ListedEntityFragment } from "../api/generated";
import { query } from "../api/query";
import { DataGrid } from "../grid/data-grid";
import { GridView } from "../grid/grid-view";
import { Pager } from "../grid/pager";
import { Address } from "../ui/address";
import { Empty } from "../ui/empty";
import { Loaded } from "../ui/loaded";
import { CountPipe } from "../ui/pipes";
import { SearchBox } from "../ui/search-box";
import { contains } from "../ui/text";
import { EntityTile } from "./entity-tile";
import { familiesOf, layOutFamily } from "./estate-layout";
import { Report } from "./report";
import { entityTable, firstFew, referenceTable } from "./tables";

/** A survey's entities and their relationships, a page at a time, as a diagram or as tables. */
@Component({
  selector: "cv-estate-map",
  imports: [CountPipe, DataGrid, Empty, EntityTile, Loaded, Pager, RouterLink, SearchBox],
  templateUrl: "./estate-map.html",
  styleUrls: ["./map.css", "./estate-map.css"],
  host: { class: "stack" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class EstateMap {
  protected readonly SearchX = SearchX;
  protected readonly report = inject(Report);
  protected readonly form = inject(Address).text("view");
  /** The lines of a longer page could not be followed. */
  protected readonly view = new GridView("", { usualSize: 16 });
  protected readonly referenceView = new GridView("relationships-", { usualSize: 25 });
  protected readonly answer = query(FoundRelationshipsDocument, () => {
    const id = this.report.subject()?.id;
    return id ? { id } : undefined;
  });
  private readonly list = computed(() => this.answer.value()?.survey?.findings?.relationships);
  protected readonly references = computed(() => this.list()?.nodes ?? []);
  protected readonly isCut = computed(
    () =>
      (this.list()?.totalCount ?? 0) > this.references().length ||
      (this.report.overview()?.entities.totalCount ?? 0) > this.report.entities().length,
  );

  /** On the map, a search keeps the neighbours of what it finds, so that their lines can be drawn. */
  protected readonly found = computed(() => {
    const [all, search] = [this.report.entities(), this.view.search()];
    const named = all.filter(({ name }) => contains(name, search));
    if (this.form() === "table") return named;
    // With each family together, few lines run between pages.
    if (!search) return familiesOf(all, this.references()).flat();
    const touching = this.references().filter(
      ({ from, to }) => contains(from, search) || contains(to, search),
    );
    const neighbours = new Set(touching.flatMap(({ from, to }) => [from, to]));
    return [...named, ...all.filter(({ name }) => neighbours.has(name) && !contains(name, search))];
  });
  protected readonly layout = computed(() => {
    const families = familiesOf(this.view.slice(this.found()), this.references());
    return {
      diagrams: families
        .filter(({ length }) => length > 1)
        .map((family) => layOutFamily(family, this.references())),
      apart: families.filter(({ length }) => length === 1).flat(),
    };
  });
  protected readonly pointed = signal("");
  protected readonly lit = computed(() => {
    const lines = this.layout()
      .diagrams.flatMap(({ lines }) => lines)
      .filter(({ from, to }) => [from, to].includes(this.pointed()));
    return new Set<unknown>(lines.flatMap((line) => [line, line.from, line.to]));
  });

  protected readonly entityTable = computed(() =>
    entityTable(this.view.slice(this.found()), this.found().length),
  );
  protected readonly referenceTable = computed(() => {
    const found = this.references().filter((reference) =>
      [reference.from, reference.attribute, reference.to, reference.toAttribute].some((name) =>
        contains(name, this.referenceView.search()),
      ),
    );
    return referenceTable(this.referenceView.slice(found), found.length);
  });

  /** It names relationships whose other end is on another page too. */
  protected noteOn({ name, key }: ListedEntityFragment): string {
    const targets = new Set(this.references().flatMap(({ from, to }) => (from === name ? [to] : [])));
    if (targets.size > 0) return `Refers to ${firstFew([...targets])}`;
    const sources = new Set(this.references().flatMap(({ from, to }) => (to === name ? [from] : [])));
    if (sources.size > 0) return `Referred to by ${firstFew([...sources])}`;
    return key.length > 0 ? `One record per ${key.join(" + ")}` : "No primary key";
  }
}
