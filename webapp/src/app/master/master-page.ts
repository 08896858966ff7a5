import { ChangeDetectionStrategy, Component, computed, inject, input, viewChild } from "@angular/core";
import { RouterLink } from "@angular/router";
import { Columns3, History, ListFilter, PencilLine, Table2, X } from "lucide";
import {
  MasterConflictsDocument,
  MasterLayoutDocument,
  MasterMarksDocument,
  MasterRecordsDocument,
} from "../api/generated";
import { query } from "../api/query";
import { DataGrid } from "../grid/data-grid";
import { GridView } from "../grid/grid-view";
import { Address, type Parameters } from "../ui/address";
import { Empty } from "../ui/empty";
import { Icon } from "../ui/icon";
import { Loaded } from "../ui/loaded";
import { CountPipe } from "../ui/pipes";
import { Popover } from "../ui/popover";
import { ColumnChooser } from "./column-chooser";
import { shownNames } from "./columns";
import { FilterForm } from "./filter-form";
import { type Condition, readConditions, testInWords, withCondition, writeCondition } from "./filters";
import { detailsPrefix, fitSideBySide, hasDetails } from "./record";
import { RecordPanel } from "./record-panel";
import { conflictTable, editMarks, recordTable } from "./tables";

/** The master's records and its conflicts. One grid shows both, so that the focus stays on their tabs. */
@Component({
  selector: "cv-master-page",
  imports: [
    ColumnChooser,
    CountPipe,
    DataGrid,
    Empty,
    FilterForm,
    Icon,
    Loaded,
    Popover,
    RecordPanel,
    RouterLink,
  ],
  templateUrl: "./master-page.html",
  styleUrl: "./master-page.css",
  host: { class: "stack fills" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class MasterPage {
  readonly entity = input.required<string>();

  protected readonly icons = { Columns3, History, ListFilter, PencilLine, Table2, X };
  protected readonly address = inject(Address);
  private readonly grid = viewChild(DataGrid);
  private readonly version = this.address.text("version");
  private readonly tab = this.address.text("tab");
  private readonly filter = this.address.list("filter");
  private readonly show = this.address.list("show");
  private readonly hide = this.address.list("hide");
  private readonly derived = this.address.text("derived");
  protected readonly record = this.address.text("record");
  protected readonly conflictAttribute = this.address.text("conflicts-attribute");
  protected readonly recordView = new GridView();
  protected readonly conflictView = new GridView("conflicts-");

  protected readonly showsConflicts = computed(() => this.tab() === "conflicts");
  protected readonly scope = computed(() => ({
    entity: this.entity(),
    version: /^\d{1,9}$/.test(this.version()) ? Number(this.version()) : undefined,
  }));
  protected readonly layout = query(MasterLayoutDocument, this.scope);
  protected readonly master = computed(() => this.layout.value()?.entity);
  protected readonly currentVersion = computed(() => this.layout.value()?.current?.version);
  protected readonly attributes = computed(() => this.master()?.attributes.nodes ?? []);
  protected readonly conflicting = computed(() =>
    this.attributes()
      .filter(({ conflictCount }) => conflictCount > 0)
      .sort((a, b) => b.conflictCount - a.conflictCount),
  );

  protected readonly choice = computed(() => ({
    show: this.show(),
    hide: this.hide(),
    hidesDerived: this.derived() === "hidden",
  }));
  protected readonly shown = computed(() => shownNames(this.attributes(), this.choice()));
  private readonly conditions = computed(() => readConditions(this.filter()));
  protected readonly chips = computed(() =>
    this.conditions().map(({ attribute, operator, values }) => ({
      attribute,
      test: testInWords(operator, this.attributes().find(({ name }) => name === attribute)?.type),
      values: values.join(" or "),
    })),
  );

  private readonly asked = computed(() => {
    const { show, hide, hidesDerived } = this.choice();
    const isChosen = show.length + hide.length > 0 || hidesDerived;
    if (this.showsConflicts() || (isChosen && !this.master())) return undefined;
    return {
      ...this.scope(),
      ...this.recordView.window(),
      search: this.recordView.search() || undefined,
      filter: this.conditions(),
      sort: this.recordView.sort(),
      attributes: isChosen ? this.shown() : undefined,
    };
  });
  protected readonly records = query(MasterRecordsDocument, this.asked);
  private readonly lineage = query(MasterMarksDocument, () => {
    const { applied = 0, byRules = 0 } = this.master()?.editCounts ?? {};
    const [asked, withSources] = [this.asked(), fitSideBySide(this.master()?.datasets.nodes ?? [])];
    return applied + byRules > 0 && asked ? { ...asked, withSources } : undefined;
  });
  private readonly marks = computed(() => editMarks(this.lineage.value()));
  protected readonly conflicts = query(MasterConflictsDocument, () => {
    if (!this.showsConflicts()) return undefined;
    return {
      ...this.scope(),
      ...this.conflictView.window(),
      search: this.conflictView.search() || undefined,
      attribute: this.conflictAttribute() || undefined,
    };
  });
  protected readonly table = computed(() => {
    const records = this.records.value()?.entity?.masterRecords;
    const conflicts = this.conflicts.value()?.entity?.conflicts;
    if (conflicts) return conflictTable(conflicts, this.attributes());
    return records && recordTable(records, this.attributes(), this.marks());
  });
  protected readonly whenEmpty = computed(() => {
    if (this.showsConflicts()) {
      return this.conflictAttribute()
        ? "This attribute has no conflicts"
        : "No datasets disagree on any value";
    }
    return this.chips().length > 0 ? "No record passes these filters" : "The master has no records";
  });

  protected addFilter(condition: Condition): void {
    this.recordView.narrow({ filter: withCondition(this.conditions(), condition).map(writeCondition) });
  }

  protected removeFilter(position: number): void {
    this.recordView.narrow({ filter: this.conditions().toSpliced(position, 1).map(writeCondition) });
  }

  protected chooseColumns(changes: Parameters): void {
    this.address.set(changes, { replace: true });
  }

  /** Drops whatever in the address can name an attribute. */
  protected reset(): void {
    this.recordView.narrow({ filter: [], sort: [], "conflicts-attribute": null, "conflicts-page": null });
  }

  protected open(record: string | null): void {
    const datasets = this.master()?.datasets.nodes.filter(hasDetails) ?? [];
    const firstPages = Object.fromEntries(datasets.map((dataset) => [`${detailsPrefix(dataset)}page`, null]));
    this.address.set({ record, ...firstPages });
  }

  protected close(): void {
    this.grid()?.focus();
    this.open(null);
  }
}
