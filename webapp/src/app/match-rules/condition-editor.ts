import { ChangeDetectionStrategy, Component, computed, input, model, output } from "@angular/core";
import { X } from "lucide";
import type { Sides } from "../reconcile/items";
import { Icon } from "../ui/icon";
import { LiveValue } from "../ui/live-value";
import { Prose } from "../ui/prose";
import { conditionFault } from "./faults";
import { OperandEditor } from "./operand-editor";
import { type Condition, type Test, TESTS, TIME_UNITS, unitOf } from "./rules";

/** A condition of a pass, or a field: two operands and the test between them. */
@Component({
  selector: "cv-condition-editor",
  imports: [Icon, LiveValue, OperandEditor, Prose],
  template: `
    @let test = condition().test;
    <cv-operand-editor
      label="Left"
      [columns]="sides().left.columns"
      [operand]="condition().left"
      (operandChange)="change({ left: $event })"
    />
    <div class="test">
      <select #kind class="input" aria-label="Test" (change)="retest(kind.value)">
        @for (option of tests; track option[0]) {
          <option [value]="option[0]" [selected]="option[0] === test.kind">{{ option[1].label }}</option>
        }
      </select>
      <div class="setting quiet">
        @if (test.kind === "within" || test.kind === "sum") {
          within
          <input
            #amount
            class="input"
            autocomplete="off"
            aria-label="Tolerance"
            title="An amount such as 0.01, or a share such as 0.5%"
            [placeholder]="test.kind === 'sum' ? 'exactly' : '0.01 or 0.5%'"
            [cvLiveValue]="test.tolerance"
            (input)="set({ tolerance: amount.value.trim() || undefined })"
          />
        } @else if (test.kind === "window") {
          <input
            #length
            class="input"
            type="number"
            min="0"
            step="any"
            aria-label="Window"
            [cvLiveValue]="(test.seconds ?? 0) / unit()"
            (input)="time(length.valueAsNumber, unit())"
          />
          <select
            #units
            class="input"
            aria-label="Unit of the window"
            (change)="time(length.valueAsNumber, +units.value)"
          >
            @for (option of timeUnits; track option.name) {
              <option [value]="option.seconds" [selected]="option.seconds === unit()">
                {{ option.name }}s
              </option>
            }
          </select>
        } @else if (test.kind === "similar") {
          at least
          <input
            #least
            class="input"
            type="number"
            min="0"
            max="100"
            aria-label="Least likeness in percent"
            [cvLiveValue]="percent()"
            (input)="set({ least: least.valueAsNumber / 100 })"
          />
          %
        }
      </div>
    </div>
    <cv-operand-editor
      label="Right"
      [columns]="sides().right.columns"
      [operand]="condition().right"
      (operandChange)="change({ right: $event })"
    />
    <button
      class="button plain square"
      type="button"
      [aria-label]="'Remove ' + label().toLowerCase()"
      title="Remove"
      (click)="removed.emit()"
    >
      <cv-icon [icon]="X" />
    </button>
    @if (fault(); as fault) {
      <small class="fault" role="alert"><cv-prose [text]="fault" /></small>
    } @else {
      <small><cv-prose [text]="evidence() ? 'Evidence: ' + evidence() : ''" /></small>
    }
  `,
  styles: `
    :host {
      display: grid;
      grid-template-columns: minmax(0, 1fr) 168px minmax(0, 1fr) auto;
      align-items: start;
      gap: 2px var(--s2);
      padding: var(--s3) var(--s2) var(--s2) var(--s4);
      border-top: 1px solid var(--rule);
    }
    .test {
      display: grid;
      grid-template-columns: minmax(0, 1fr);
      gap: var(--s1);
    }
    .setting {
      --control: 26px;
      display: flex;
      align-items: center;
      gap: var(--s1);
      font-size: var(--small);
      white-space: nowrap;
    }
    .setting .input {
      flex: 1;
      width: 0;
      color: var(--ink);
    }
    small {
      grid-column: 1 / -1;
      /* The evidence comes and goes with each preview, and nothing must move. */
      min-height: 18px;
    }
    .fault {
      color: var(--bad);
    }
  `,
  host: { role: "group", "[attr.aria-label]": "label()" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class ConditionEditor {
  readonly condition = model.required<Condition>();
  readonly label = input.required<string>();
  readonly sides = input.required<Sides>();
  readonly evidence = input<string>();
  /** What the server has against it. */
  readonly refusal = input<string>();
  readonly removed = output();

  protected readonly X = X;
  protected readonly tests = Object.entries(TESTS);
  protected readonly timeUnits = TIME_UNITS;
  protected readonly fault = computed(() => conditionFault(this.condition(), this.sides()) ?? this.refusal());
  protected readonly percent = computed(() => Math.round((this.condition().test.least ?? 0) * 1000) / 10);

  /** The window that was last typed here keeps its unit: 60 minutes must not turn into 1 hour under the keys. */
  private typed?: { seconds: number; unit: number };
  protected readonly unit = computed((): number => {
    const seconds = this.condition().test.seconds ?? 0;
    return this.typed && Object.is(this.typed.seconds, seconds) ? this.typed.unit : unitOf(seconds).seconds;
  });

  protected change(changes: Partial<Condition>): void {
    this.condition.update((condition) => ({ ...condition, ...changes }));
  }

  protected retest(kind: string): void {
    this.change({ test: TESTS[kind as Test["kind"]].initial });
  }

  protected set(changes: Partial<Test>): void {
    this.change({ test: { ...this.condition().test, ...changes } });
  }

  protected time(length: number, unit: number): void {
    this.typed = { seconds: Math.round(length * unit), unit };
    this.set({ seconds: this.typed.seconds });
  }
}
