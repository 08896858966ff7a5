import { ChangeDetectionStrategy, Component, computed, inject, input } from "@angular/core";
import { RouterLink } from "@angular/router";
import { ArrowLeftRight, GitCompareArrows, Link2, SlidersHorizontal } from "lucide";
import { ComparableDatasetsDocument, ComparisonSummaryDocument } from "../api/generated";
import { query } from "../api/query";
import { Address } from "../ui/address";
import { Bar } from "../ui/bar";
import { Empty } from "../ui/empty";
import { count } from "../ui/format";
import { Icon } from "../ui/icon";
import { Loaded } from "../ui/loaded";
import { OptionList } from "../ui/option-list";
import { CountPipe } from "../ui/pipes";
import { Popover } from "../ui/popover";
import { Prose } from "../ui/prose";
import { ColumnLists } from "./column-lists";
import { ComparedRows } from "./compared-rows";
import { keyPair, namesOf, type Pairing, type Request, writeKeyPair } from "./comparison";
import { Overlap } from "./overlap";
import { PairingForm } from "./pairing-form";

/** Compares any two datasets. Within an entity, it starts with that entity's first two. */
@Component({
  selector: "cv-compare-page",
  imports: [
    Bar,
    ColumnLists,
    ComparedRows,
    CountPipe,
    Empty,
    Icon,
    Loaded,
    OptionList,
    Overlap,
    PairingForm,
    Popover,
    Prose,
    RouterLink,
  ],
  templateUrl: "./compare-page.html",
  styleUrl: "./compare-page.css",
  host: { class: "stack" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class ComparePage {
  readonly entity = input<string>();

  protected readonly icons = { ArrowLeftRight, GitCompareArrows, Link2, SlidersHorizontal };
  private readonly address = inject(Address);
  private readonly named = [this.address.text("left"), this.address.text("right")];
  private readonly key = this.address.list("key");
  private readonly exact = this.address.text("exact");
  private readonly tolerance = this.address.text("tolerance");

  protected readonly choices = query(ComparableDatasetsDocument, () => ({}));
  /** This entity's come first. */
  protected readonly datasets = computed(() =>
    (this.choices.value()?.entities.nodes ?? [])
      .flatMap(({ id, name, datasets }) =>
        datasets.nodes.map((dataset) => ({ ...dataset, entity: name, isOwn: id === this.entity() })),
      )
      .sort((a, b) => Number(b.isOwn) - Number(a.isOwn)),
  );
  protected readonly sides = computed(() => {
    const named = this.named.map((id) => id());
    const spare = this.datasets().filter(({ id, isOwn }) => isOwn && !named.includes(id));
    return named.map((wanted, side) => {
      const dataset = wanted ? this.datasets().find(({ id }) => id === wanted) : spare.shift();
      return {
        label: side === 0 ? "First dataset" : "Second dataset",
        dataset,
        isGone: wanted !== "" && !dataset,
        options: this.datasets().map(({ id, name, entity, rowCount }) => ({
          value: id,
          label: name,
          group: entity,
          hint: `${entity} · ${count(rowCount, "row")}`,
          isChosen: id === dataset?.id,
        })),
      };
    });
  });
  protected readonly isGone = computed(() => this.sides().some(({ isGone }) => isGone));
  protected readonly names = computed(() => namesOf(...this.sides().flatMap(({ dataset }) => dataset ?? [])));
  protected readonly request = computed(
    (): Request | undefined => {
      const [left, right] = this.sides().map(({ dataset }) => dataset?.id);
      if (!left || !right) return undefined;
      return {
        left,
        right,
        key: this.key(),
        exact: this.exact() !== "",
        tolerance: this.tolerance() || undefined,
      };
    },
    { equal: (a, b) => JSON.stringify(a) === JSON.stringify(b) },
  );
  protected readonly summary = query(ComparisonSummaryDocument, this.request);
  protected readonly differingColumns = computed(
    () =>
      this.summary.value()?.comparison.commonColumns.filter((pair) => pair.differingCount > 0).length ?? 0,
  );

  /** Choosing the other side's dataset swaps the two. */
  protected choose(side: number, id: string): void {
    const ids = this.sides().map(({ dataset }) => dataset?.id ?? null);
    if (id === ids[side]) return;
    if (id === ids[1 - side]) return this.swap();
    const [left = null, right = null] = ids.with(side, id);
    this.address.set({ left, right, key: [], page: null, search: null });
  }

  protected swap(): void {
    const [right = null, left = null] = this.sides().map(({ dataset }) => dataset?.id);
    const key = this.key().map((written) => writeKeyPair(keyPair(written).toReversed()));
    this.address.set({ left, right, key, page: null });
  }

  protected pair({ key, exact, tolerance }: Pairing): void {
    this.address.set({ key, exact: exact ? "yes" : null, tolerance: tolerance ?? null, page: null });
  }
}
