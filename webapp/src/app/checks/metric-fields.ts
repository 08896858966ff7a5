import { ChangeDetectionStrategy, Component, input, model } from "@angular/core";
import { Plus, X } from "lucide";
import { Icon } from "../ui/icon";
import { changed, type MetricForm } from "./check-form";

/** Columns that are compared, each with its own threshold. */
@Component({
  selector: "cv-metric-fields",
  imports: [Icon],
  template: `
    @for (metric of metrics(); track $index) {
      @let own = noun() + " " + ($index + 1);
      <div class="row">
        <input
          #name
          class="input grow"
          placeholder="Column"
          [aria-label]="'Name of ' + own"
          [value]="metric.name"
          (input)="set($index, { name: name.value })"
        />
        <input
          #threshold
          class="input"
          size="10"
          placeholder="Threshold"
          [aria-label]="'Threshold of ' + own"
          [value]="metric.threshold"
          (input)="set($index, { threshold: threshold.value })"
        />
        <button
          class="button plain square"
          type="button"
          [aria-label]="'Remove ' + own"
          (click)="metrics.set(metrics().toSpliced($index, 1)); adder.focus()"
        >
          <cv-icon [icon]="icons.X" />
        </button>
      </div>
    }
    <div>
      <button #adder class="button" type="button" (click)="add()">
        <cv-icon [icon]="icons.Plus" /> Add a {{ noun() }}
      </button>
    </div>
  `,
  styles: `
    :host {
      --gap: var(--s2);
    }
  `,
  host: { class: "stack" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class MetricFields {
  readonly metrics = model.required<MetricForm[]>();
  readonly noun = input("metric");

  protected readonly icons = { Plus, X };

  protected set(position: number, changes: Partial<MetricForm>): void {
    this.metrics.update((all) => changed(all, position, changes));
  }

  protected add(): void {
    this.metrics.update((all) => [...all, { name: "", threshold: "" }]);
  }
}
