import { DIALOG_DATA, DialogRef } from "@angular/cdk/dialog";
import { CdkDrag, type CdkDragDrop, CdkDropList } from "@angular/cdk/drag-drop";
import {
  afterNextRender,
  ChangeDetectionStrategy,
  Component,
  computed,
  inject,
  Injector,
  signal,
} from "@angular/core";
import { ArrowDown, ArrowUp, GripVertical } from "lucide";
import { Activity } from "../api/activity";
import { DatasetOrderDocument, PrioritiseDatasetsDocument, ReorderDatasetsDocument } from "../api/generated";
import { query } from "../api/query";
import { Icon } from "../ui/icon";
import { Loaded } from "../ui/loaded";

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
  imports: [CdkDrag, CdkDropList, Icon, Loaded],
  template: `
    <div class="dialog">
      <h2>{{ order.heading }}</h2>
      <p class="quiet">{{ order.text }}</p>
      <cv-loaded [query]="answer">
        <ol class="scroll" cdkDropList cdkDropListLockAxis="y" (cdkDropListDropped)="drop($event)">
          @for (dataset of datasets(); track dataset.id) {
            <li cdkDrag cdkDragPreviewContainer="parent">
              <cv-icon class="quiet" [icon]="icons.GripVertical" />
              <span class="quiet number">{{ $index + 1 }}</span>
              <b class="grow clip" [title]="dataset.name">{{ dataset.name }}</b>
              <button
                #up
                class="button plain small square"
                type="button"
                [aria-label]="'Move ' + dataset.name + ' up'"
                [attr.aria-disabled]="$first"
                (click)="step(up, $index, -1)"
              >
                <cv-icon [icon]="icons.ArrowUp" />
              </button>
              <button
                #down
                class="button plain small square"
                type="button"
                [aria-label]="'Move ' + dataset.name + ' down'"
                [attr.aria-disabled]="$last"
                (click)="step(down, $index, 1)"
              >
                <cv-icon [icon]="icons.ArrowDown" />
              </button>
            </li>
          }
        </ol>
      </cv-loaded>
      <footer>
        <button class="button" type="button" (click)="dialog.close()">Cancel</button>
        <button class="button primary" type="button" [disabled]="!moved()" (click)="save()">Save</button>
      </footer>
    </div>
  `,
  styles: `
    ol {
      margin: 0;
      padding: 0;
    }
    li {
      display: flex;
      align-items: center;
      gap: var(--s2);
      margin-bottom: var(--s1);
      padding: var(--s1) var(--s2);
      border: 1px solid var(--rule);
      border-radius: var(--radius);
      background: var(--surface);
      color: var(--ink);
      cursor: grab;
    }
    [aria-disabled="true"],
    .cdk-drag-placeholder {
      opacity: 0.35;
    }
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class OrderDialog {
  private readonly data = inject<{ entity: string; kind: keyof typeof ORDERS }>(DIALOG_DATA);
  private readonly activity = inject(Activity);
  private readonly injector = inject(Injector);

  protected readonly icons = { ArrowDown, ArrowUp, GripVertical };
  protected readonly dialog = inject(DialogRef);
  protected readonly order = ORDERS[this.data.kind];
  protected readonly answer = query(DatasetOrderDocument, () => ({ entity: this.data.entity }));
  protected readonly moved = signal<{ id: string; name: string }[] | undefined>(undefined);
  protected readonly datasets = computed(() => {
    const entity = this.answer.value()?.entity;
    const rank = (name: string): number =>
      this.data.kind === "priority" ? (entity?.priority.indexOf(name) ?? 0) : 0;
    return this.moved() ?? entity?.datasets.nodes.toSorted((a, b) => rank(a.name) - rank(b.name)) ?? [];
  });

  protected step(button: HTMLElement, from: number, by: number): void {
    this.move(from, from + by);
    // An element that is moved in the document loses the focus.
    afterNextRender(() => button.focus(), { injector: this.injector });
  }

  protected drop({ previousIndex, currentIndex }: CdkDragDrop<unknown>): void {
    this.move(previousIndex, currentIndex);
  }

  protected save(): void {
    const variables = { entity: this.data.entity, datasets: this.datasets().map(({ id }) => id) };
    void this.activity.run(`Change the ${this.order.heading.toLowerCase()}`, this.order.operation, variables);
    this.dialog.close();
  }

  private move(from: number, to: number): void {
    const datasets = this.datasets();
    const dataset = datasets[from];
    if (dataset && datasets[to] && from !== to)
      this.moved.set(datasets.toSpliced(from, 1).toSpliced(to, 0, dataset));
  }
}
