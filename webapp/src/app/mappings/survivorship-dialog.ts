import { DIALOG_DATA, DialogRef } from "@angular/cdk/dialog";
import { ChangeDetectionStrategy, Component, inject, signal } from "@angular/core";
import type { SurvivorshipRule } from "../api/generated";
import { type Attribute, type Dataset, namedFirst, RULES } from "./model";
import { count } from "../ui/format";
import { type Item, OrderList } from "../ui/order-list";

const MOST_NAMED = 8;

export interface Survivorship {
  rule: SurvivorshipRule;
  order: string[];
}

@Component({
  selector: "cv-survivorship-dialog",
  imports: [OrderList],
  template: `
    <form class="dialog" (submit)="$event.preventDefault(); save()">
      <h2>Which value of {{ data.attribute.name }} wins?</h2>
      <div class="stack" role="radiogroup" aria-label="Rule">
        @for (option of options; track option) {
          <label class="check">
            <input
              type="radio"
              name="rule"
              [attr.cdkFocusInitial]="option === rule() || null"
              [checked]="option === rule()"
              (change)="rule.set(option)"
            />
            <span>
              <b>{{ rules[option].name }}</b>
              <small class="quiet">{{ rules[option].meaning }}</small>
            </span>
          </label>
        }
      </div>
      @if (rule() === "ORDER") {
        <cv-order-list [(items)]="order" />
      } @else if (rule() === "MOST_RECENT") {
        <div class="notice stack">
          @for (dataset of named; track dataset.id) {
            <span
              ><b>{{ dataset.name }}</b>
              {{ dataset.asOf ? "is as of " + dataset.asOf : "has no as-of date" }}</span
            >
          }
          @if (others) {
            <span>And {{ others }}.</span>
          }
          <span class="quiet">Set a date by editing its dataset. Priority breaks a tie.</span>
        </div>
      } @else if (datasets.length > 0) {
        <p class="notice">
          {{ rule() === "PRIORITY" ? "The priority is" : "Priority breaks a tie:" }} {{ names }}.
        </p>
      }
      <footer>
        <button class="button" type="button" (click)="dialog.close()">Cancel</button>
        <button class="button primary" type="submit">Save</button>
      </footer>
    </form>
  `,
  styles: `
    [role="radiogroup"] {
      --gap: var(--s3);
    }
    .check {
      align-items: flex-start;
    }
    input[type="radio"] {
      margin-top: 2px;
    }
    small {
      display: block;
    }
    .notice {
      gap: var(--s1);
    }
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class SurvivorshipDialog {
  protected readonly data = inject<{ attribute: Attribute; priority: readonly Dataset[] }>(DIALOG_DATA);
  protected readonly dialog = inject<DialogRef<Survivorship>>(DialogRef);
  protected readonly rules = RULES;
  protected readonly options = Object.keys(RULES) as SurvivorshipRule[];
  protected readonly rule = signal(this.data.attribute.survivorship);
  protected readonly datasets = this.data.priority.filter((dataset) =>
    this.data.attribute.mapped.some(({ column, fills }) => fills && column.dataset === dataset),
  );
  protected readonly named = this.datasets.slice(0, MOST_NAMED);
  protected readonly others =
    this.datasets.length > MOST_NAMED ? count(this.datasets.length - MOST_NAMED, "other") : "";
  protected readonly names = [...this.named.map(({ name }) => name), this.others]
    .filter(Boolean)
    .join(", then ");
  protected readonly order = signal<readonly Item[]>(
    namedFirst(this.datasets, this.data.attribute.survivorshipOrder),
  );

  protected save(): void {
    const rule = this.rule();
    this.dialog.close({ rule, order: rule === "ORDER" ? this.order().map(({ id }) => id) : [] });
  }
}
