import { ChangeDetectionStrategy, Component, computed, input } from "@angular/core";
import { Bar } from "../ui/bar";
import { count, percent } from "../ui/format";
import { CountPipe } from "../ui/pipes";
import { Popover } from "../ui/popover";
import type { ReviewColumn } from "./review";

/** A column's sample values and a small picture of its distribution, which opens to the figures. */
@Component({
  selector: "cv-column-values",
  imports: [Bar, CountPipe, Popover],
  template: `
    <button
      type="button"
      title="Show the distribution"
      [attr.aria-label]="buckets().length > 0 ? 'Distribution' : null"
      [class.ordered]="column().preview?.ordered"
      [cvPopover]="figures"
    >
      @for (bucket of buckets(); track $index) {
        <i [style.height.%]="bucket.fraction * 100"></i>
      } @empty {
        <span class="quiet">{{ samples() ? "No repeats" : "Empty" }}</span>
      }
    </button>
    <div class="grow">
      <div class="clip" [title]="samples()">{{ samples() || "No values" }}</div>
      <div class="quiet clip">{{ counts() }}</div>
    </div>
    <ng-template #figures>
      <div class="popover stack" tabindex="0" role="region" aria-label="Values">
        <h3>{{ column().name }}</h3>
        <p class="quiet">{{ rowCount() | count: "row" }} · {{ counts() }}</p>
        <p>{{ samples() }}</p>
        @if (buckets().length > 0) {
          <h3>{{ column().preview?.ordered ? "Rows by range" : "The commonest values" }}</h3>
          <div class="buckets">
            @for (bucket of buckets(); track $index) {
              <span class="clip" [title]="bucket.label">{{ bucket.label }}</span>
              <cv-bar [fraction]="bucket.fraction" />
              <span class="number">{{ bucket.rows | count: "row" }}</span>
            }
          </div>
        }
      </div>
    </ng-template>
  `,
  styles: `
    :host {
      display: flex;
      align-items: center;
      gap: var(--s3);
      font-size: var(--small);
      line-height: 16px;
    }
    button {
      display: flex;
      flex: none;
      align-items: flex-end;
      gap: 2px;
      width: 64px;
      height: 28px;
      padding: 0;
      border: 0;
      border-bottom: 1px solid var(--edge);
      background: none;
    }
    button span {
      flex: 1;
      align-self: center;
      font-size: 11px;
    }
    i {
      flex: 1;
      max-width: 10px;
      border-radius: 1px 1px 0 0;
      background: var(--accent-mid);
    }
    .ordered {
      gap: 1px;
    }
    .ordered i {
      max-width: none;
    }
    button:hover i {
      background: var(--accent);
    }
    .popover {
      --gap: var(--s2);
      max-height: 60vh;
      overflow-wrap: anywhere;
      width: min(420px, 92vw);
      padding: var(--s4);
    }
    .buckets {
      display: grid;
      grid-template-columns: minmax(0, 1fr) 90px auto;
      align-items: center;
      gap: var(--s1) var(--s3);
      font-variant-numeric: tabular-nums;
    }
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class ColumnValues {
  readonly column = input.required<ReviewColumn>();
  readonly rowCount = input.required<number>();

  protected readonly samples = computed(() => this.column().preview?.samples.join(" · ") ?? "");
  protected readonly buckets = computed(() => {
    const buckets = this.column().preview?.buckets ?? [];
    const most = Math.max(1, ...buckets.map(({ rows }) => rows));
    // A bucket that has any rows stays visible beside a huge one.
    return buckets.map((bucket) => ({
      ...bucket,
      fraction: bucket.rows && Math.max(bucket.rows / most, 0.04),
    }));
  });
  protected readonly counts = computed(() => {
    const { distinct, distinctIsEstimate, empty } = this.column().statistics;
    const values = `${distinctIsEstimate ? "About " : ""}${count(distinct, "distinct value")}`;
    return empty > 0 ? `${values} · ${percent(empty, this.rowCount())} empty` : values;
  });
}
