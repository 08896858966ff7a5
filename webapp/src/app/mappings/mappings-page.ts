import { Dialog } from "@angular/cdk/dialog";
import {
  ChangeDetectionStrategy,
  Component,
  computed,
  effect,
  inject,
  input,
  untracked,
} from "@angular/core";
import { RouterLink } from "@angular/router";
import { ArrowDownUp, ListOrdered, Plus, SearchX, Waypoints } from "lucide";
import { MappingsDocument } from "../api/generated";
import { query } from "../api/query";
import { GridView } from "../grid/grid-view";
import { Pager } from "../grid/pager";
import { Address } from "../ui/address";
import { Empty } from "../ui/empty";
import { Icon } from "../ui/icon";
import { Loaded } from "../ui/loaded";
import { SearchBox } from "../ui/search-box";
import { contains } from "../ui/text";
import { AttributeList } from "./attribute-list";
import { MappingChanges } from "./changes";
import { LeftOut } from "./left-out";
import { Lineage } from "./lineage";
import { LookupDialog } from "./lookup-dialog";
import { isLeftOut, isOf, type Model, modelOf, narrowed } from "./model";

/** The master's attributes with the columns that are mapped to them, as a list to edit or as a diagram. */
@Component({
  selector: "cv-mappings-page",
  imports: [AttributeList, Empty, Icon, LeftOut, Lineage, Loaded, Pager, RouterLink, SearchBox],
  templateUrl: "./mappings-page.html",
  styles: `
    .toolbar {
      container-type: inline-size;
      padding: var(--s3);
    }
    select {
      max-width: 180px;
    }
    cv-search-box {
      flex-basis: 240px;
    }
    .after,
    cv-empty:not(.card) {
      border-top: 1px solid var(--rule);
    }
    .after {
      padding: var(--s3) var(--s4);
    }
  `,
  host: { class: "stack" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class MappingsPage {
  readonly entity = input.required<string>();

  protected readonly icons = { ArrowDownUp, ListOrdered, Plus, SearchX, Waypoints };
  protected readonly changes = inject(MappingChanges);
  /** The diagram of a longer page would not fit a window. */
  protected readonly view = new GridView("", { usualSize: 25 });
  private readonly address = inject(Address);
  private readonly form = this.address.text("view");
  private readonly lookup = this.address.text("lookup");
  protected readonly dataset = this.address.text("dataset");
  protected readonly showsLineage = computed(() => this.form() === "lineage");

  protected readonly answer = query(MappingsDocument, () => ({ entity: this.entity() }));
  protected readonly recordCount = computed(() => this.answer.value()?.entity?.recordCount ?? 0);
  protected readonly model = computed(() => {
    const entity = this.answer.value()?.entity;
    return entity && modelOf(entity.attributes.nodes, entity.datasets.nodes, entity.priority);
  });
  protected readonly isCut = computed(() => {
    const entity = this.answer.value()?.entity;
    if (!entity) return false;
    const lists = [
      entity.attributes,
      entity.datasets,
      ...entity.datasets.nodes.map(({ columns }) => columns),
    ];
    return lists.some(({ totalCount, nodes }) => totalCount > nodes.length);
  });
  protected readonly isDatasetGone = computed(
    () => this.dataset() !== "" && !this.model()?.datasets.some(({ id }) => id === this.dataset()),
  );
  protected readonly found = computed(() =>
    narrowed(this.model()?.attributes ?? [], this.dataset(), this.view.search()),
  );
  protected readonly shown = computed(() => this.view.slice(this.found()));
  protected readonly leftOut = computed(() =>
    (this.model()?.columns ?? []).filter(
      (column) =>
        isLeftOut(column) && isOf(column, this.dataset()) && contains(column.name, this.view.search()),
    ),
  );

  constructor() {
    const dialog = inject(Dialog);
    const lookedUp = computed(
      () => this.model()?.attributes.find(({ name, determinedBy }) => determinedBy && name === this.lookup()),
      { equal: (a, b) => a?.name === b?.name },
    );
    effect((onCleanup) => {
      const attribute = lookedUp();
      if (!attribute) return;
      const config = { data: { entity: this.entity(), attribute }, ariaLabel: "Lookup table" };
      const opened = untracked(() => dialog.open(LookupDialog, { ...config, closeOnNavigation: false }));
      const watching = opened.closed.subscribe(() => this.address.set({ lookup: null, "lookup-page": null }));
      onCleanup(() => {
        watching.unsubscribe();
        opened.close();
      });
    });
  }

  protected async create(model: Model): Promise<void> {
    const [entity, path] = [this.entity(), location.pathname];
    if (!(await this.changes.create(entity, model)) || location.pathname !== path) return;
    const before = narrowed(model.attributes, this.dataset(), "").length;
    const page = Math.floor(before / this.view.size()) + 1;
    this.view.narrow({ search: null, page: page > 1 ? page : null });
  }
}
