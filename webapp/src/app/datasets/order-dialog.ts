import { DIALOG_DATA, DialogRef } from "@angular/cdk/dialog";
import { ChangeDetectionStrategy, Component, computed, inject, signal } from "@angular/core";
import { Activity } from "../api/activity";
import { DatasetOrderDocument, PrioritiseDatasetsDocument, ReorderDatasetsDocument } from "../api/generated";
import { query } from "../api/query";
import { Loaded } from "../ui/loaded";
import { type Item, OrderList } from "../ui/order-list";

export const ORDERS = {
  merge: {
    heading: "Merge order",
    text: "The first dataset decides what a record is, and each later one joins to what came before it. A new order merges everything again.",
    operation: ReorderDatasetsDocument,
  },
  priority: {
    heading: "Priority",
    text: "Where datasets disagree, the highest one with a value wins, unless the attribute has a rule of its own. Records and their ids stay as they are.",
    operation: PrioritiseDatasetsDocument,
  },
};

@Component({
  selector: "cv-order-dialog",
  imports: [Loaded, OrderList],
  template: `
    <div class="dialog">
      <h2>{{ order.heading }}</h2>
      <p class="quiet">{{ order.text }}</p>
      <cv-loaded [query]="answer">
        <cv-order-list [items]="datasets()" (itemsChange)="moved.set($event)" />
      </cv-loaded>
      <footer>
        <button class="button" type="button" (click)="dialog.close()">Cancel</button>
        <button class="button primary" type="button" [disabled]="!moved()" (click)="save()">Save</button>
      </footer>
    </div>
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class OrderDialog {
  private readonly data = inject<{ entity: string; kind: keyof typeof ORDERS }>(DIALOG_DATA);
  private readonly activity = inject(Activity);

  protected readonly dialog = inject(DialogRef);
  protected readonly order = ORDERS[this.data.kind];
  protected readonly answer = query(DatasetOrderDocument, () => ({ entity: this.data.entity }));
  protected readonly moved = signal<readonly Item[] | undefined>(undefined);
  protected readonly datasets = computed(() => {
    const entity = this.answer.value()?.entity;
    const ranks = new Map(entity?.priority.map((name, rank) => [name, rank]));
    const rank = (name: string): number => (this.data.kind === "priority" ? (ranks.get(name) ?? 0) : 0);
    return this.moved() ?? entity?.datasets.nodes.toSorted((a, b) => rank(a.name) - rank(b.name)) ?? [];
  });

  protected save(): void {
    const variables = { entity: this.data.entity, datasets: this.datasets().map(({ id }) => id) };
    void this.activity.run(`Change the ${this.order.heading.toLowerCase()}`, this.order.operation, variables);
    this.dialog.close();
  }
}
