import { ChangeDetectionStrategy, Component, input, model } from "@angular/core";
import { Plus } from "lucide";
import type { ScoresFragment } from "../api/generated";
import type { SideName, Sides } from "../reconcile/items";
import { ColumnChoice } from "../ui/column-choice";
import { Icon } from "../ui/icon";
import { moved } from "../ui/lists";
import { ConditionEditor } from "./condition-editor";
import { placeOf } from "./faults";
import { PassEditor } from "./pass-editor";
import { NEW_ALIKE, NEW_CONDITION, type Rules } from "./rules";

/** All the rules: the passes in order, the fields, and the amounts. */
@Component({
  selector: "cv-rules-editor",
  imports: [ColumnChoice, ConditionEditor, Icon, PassEditor],
  template: `
    @for (pass of rules().passes; track $index; let at = $index) {
      <cv-pass-editor
        [position]="at"
        [isLast]="$last"
        [sides]="sides()"
        [outcome]="outcome()?.passes?.[at]"
        [refusal]="refusalOf('pass', at)"
        [pass]="pass"
        (passChange)="change({ passes: rules().passes.with(at, $event) })"
        (moved)="move(at, $event)"
        (removed)="change({ passes: rules().passes.toSpliced(at, 1) }); adder.focus()"
      />
    }
    <div class="row">
      <button #adder class="button" type="button" (click)="addPass(false)">
        <cv-icon [icon]="Plus" /> Add a pass
      </button>
      <button class="button" type="button" (click)="addPass(true)">
        <cv-icon [icon]="Plus" /> Add a pass by similar text
      </button>
      <small class="quiet">Each takes the rows that are still unmatched.</small>
    </div>
    <section class="card" aria-label="Fields">
      <header class="row">
        <h2>Fields</h2>
        <span class="quiet">What should hold in a pair. A pair in which one does not is a break.</span>
      </header>
      @for (field of rules().fields; track $index; let at = $index) {
        <cv-condition-editor
          [label]="'Field ' + (at + 1)"
          [sides]="sides()"
          [evidence]="outcome()?.fields?.[at]?.evidence"
          [refusal]="refusalOf('field', at)"
          [condition]="field"
          (conditionChange)="change({ fields: rules().fields.with(at, $event) })"
          (removed)="change({ fields: rules().fields.toSpliced(at, 1) }); fieldAdder.focus()"
        />
      }
      <footer>
        <button #fieldAdder class="button plain small" type="button" (click)="addField()">
          <cv-icon [icon]="Plus" /> Add a field
        </button>
      </footer>
    </section>
    <section class="card" aria-label="Amounts">
      <header class="row">
        <h2>Amounts</h2>
        <span class="quiet">What is totalled, for each currency.</span>
      </header>
      <div class="body">
        @for (side of sideNames; track side.name) {
          @let amount = rules().amounts?.[side.name];
          <div class="field">
            {{ side.label }} amount
            <cv-column-choice
              placeholder="None"
              none="None"
              [label]="side.label + ' amount'"
              [columns]="sides()[side.name].columns"
              [chosen]="[amount?.column]"
              (picked)="total(side.name, $event, amount?.currency)"
            />
          </div>
          @if (amount) {
            <div class="field">
              {{ side.label }} currency
              <cv-column-choice
                placeholder="None"
                none="None"
                [label]="side.label + ' currency'"
                [columns]="sides()[side.name].columns"
                [chosen]="[amount.currency]"
                (picked)="total(side.name, amount.column, $event)"
              />
            </div>
          }
        }
      </div>
    </section>
  `,
  styleUrl: "./part.css",
  host: { class: "stack" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class RulesEditor {
  readonly rules = model.required<Rules>();
  readonly sides = input.required<Sides>();
  /** What they come to, if that is known for them as they stand. */
  readonly outcome = input<ScoresFragment>();
  /** What the server has against them. */
  readonly refusal = input("");

  protected readonly Plus = Plus;
  protected readonly sideNames = [
    { name: "left", label: "Left" },
    { name: "right", label: "Right" },
  ] as const;

  protected change(changes: Partial<Rules>): void {
    this.rules.update((rules) => ({ ...rules, ...changes }));
  }

  protected addPass(isAlike: boolean): void {
    const how = isAlike ? { alike: NEW_ALIKE } : { conditions: [NEW_CONDITION] };
    this.change({ passes: [...this.rules().passes, { pairing: "ONE_TO_ONE", ...how }] });
  }

  protected addField(): void {
    this.change({ fields: [...this.rules().fields, NEW_CONDITION] });
  }

  protected move(position: number, by: number): void {
    this.change({ passes: moved(this.rules().passes, position, by) });
  }

  protected total(side: SideName, column: string, currency?: string): void {
    const amount = column ? { column, currency: currency || undefined } : null;
    this.change({ amounts: { ...this.rules().amounts, [side]: amount } });
  }

  protected refusalOf(part: string, position: number): string | undefined {
    const place = placeOf(this.refusal());
    return place?.part === part && place.position === position ? place.fault : undefined;
  }
}
