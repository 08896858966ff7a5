import { ChangeDetectionStrategy, Component, input, model } from "@angular/core";
import { Plus } from "lucide";
import { Icon } from "../ui/icon";
import { changed, type ItemForm, newItem } from "./check-form";
import { MetricFields } from "./metric-fields";
import { TextField } from "./text-field";

/** The pairs of queries of a custom check. */
@Component({
  selector: "cv-query-items",
  imports: [Icon, MetricFields, TextField],
  template: `
    @for (item of items(); track $index) {
      <div class="pair columns" role="group" [aria-label]="'Query ' + ($index + 1)">
        <cv-text-field
          label="Source query"
          placeholder="SELECT city, count(*) AS people FROM residents GROUP BY city"
          required
          [rows]="5"
          [value]="item.source"
          (valueChange)="set($index, { source: $event })"
        />
        <cv-text-field
          label="Target query"
          placeholder="The same as the source's"
          [rows]="5"
          [value]="item.target"
          (valueChange)="set($index, { target: $event })"
        />
        <cv-text-field
          label="Dimensions"
          hint="The columns that name a group, with commas between. By default, those that are no metrics."
          [value]="item.columns"
          (valueChange)="set($index, { columns: $event })"
        />
        <div class="field">
          Metrics
          <cv-metric-fields [metrics]="item.metrics" (metricsChange)="set($index, { metrics: $event })" />
          <small>The columns to compare. By default those that are no dimensions, or else the numbers.</small>
        </div>
        <cv-text-field
          label="Name in reports"
          [placeholder]="'Query ' + ($index + 1)"
          [value]="item.name"
          (valueChange)="set($index, { name: $event })"
        />
        <div class="row">
          <cv-text-field
            class="grow"
            label="Threshold for this pair"
            [placeholder]="threshold() || '0'"
            [value]="item.threshold"
            (valueChange)="set($index, { threshold: $event })"
          />
          @if (items().length > 1) {
            <button class="button" type="button" (click)="items.set(items().toSpliced($index, 1))">
              Remove this pair
            </button>
          }
        </div>
      </div>
    }
    <div>
      <button class="button" type="button" (click)="add()">
        <cv-icon [icon]="Plus" /> Add a pair of queries
      </button>
    </div>
  `,
  styleUrl: "./checks.css",
  styles: `
    .pair.columns {
      grid-template-columns: repeat(2, minmax(0, 1fr));
      padding-bottom: var(--s4);
      border-bottom: 1px solid var(--rule);
    }
    .row {
      align-items: end;
    }
  `,
  host: { class: "stack" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class QueryItems {
  readonly items = model.required<ItemForm[]>();
  /** The check's own, which holds for a pair that has none. */
  readonly threshold = input.required<string>();

  protected readonly Plus = Plus;

  protected set(position: number, changes: Partial<ItemForm>): void {
    this.items.update((all) => changed(all, position, changes));
  }

  protected add(): void {
    this.items.update((all) => [...all, newItem()]);
  }
}
