import { ChangeDetectionStrategy, Component, computed, input, model, output } from "@angular/core";
import { ArrowDown, ArrowUp, Plus, Trash2 } from "lucide";
import type { ScoresFragment } from "../api/generated";
import type { SideName, Sides } from "../reconcile/items";
import { toggled } from "../review/review";
import { ColumnChoice } from "../ui/column-choice";
import { Icon } from "../ui/icon";
import { LiveValue } from "../ui/live-value";
import { CountPipe } from "../ui/pipes";
import { Prose } from "../ui/prose";
import { ConditionEditor } from "./condition-editor";
import { passFault } from "./faults";
import {
  type Alike,
  type Condition,
  NEW_ALIKE,
  NEW_CONDITION,
  type Pairing,
  PAIRINGS,
  type Pass,
} from "./rules";

@Component({
  selector: "cv-pass-editor",
  imports: [ColumnChoice, ConditionEditor, CountPipe, Icon, LiveValue, Prose],
  templateUrl: "./pass-editor.html",
  styleUrl: "./part.css",
  host: { class: "card", role: "group", "[attr.aria-label]": "label()" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class PassEditor {
  readonly pass = model.required<Pass>();
  readonly position = input.required<number>();
  readonly isLast = input.required<boolean>();
  readonly sides = input.required<Sides>();
  /** What it came to, if that is known for the rules as they stand. */
  readonly outcome = input<ScoresFragment["passes"][number]>();
  /** What the server has against it. */
  readonly refusal = input<string>();
  readonly moved = output<number>();
  readonly removed = output();

  protected readonly icons = { ArrowDown, ArrowUp, Plus, Trash2 };
  protected readonly pairings = Object.entries(PAIRINGS);
  protected readonly label = computed(() => `Pass ${this.position() + 1}`);
  protected readonly conditions = computed(() => this.pass().conditions ?? []);
  protected readonly fault = computed(() => passFault(this.pass()) ?? this.refusal());
  protected readonly percent = computed(() => Math.round((this.pass().alike?.least ?? 0) * 1000) / 10);

  protected change(changes: Partial<Pass>): void {
    this.pass.update((pass) => ({ ...pass, ...changes }));
  }

  protected repair(pairing: string): void {
    this.change({ pairing: pairing as Pairing });
  }

  protected add(): void {
    this.change({ conditions: [...this.conditions(), NEW_CONDITION] });
  }

  protected replace(position: number, condition: Condition): void {
    this.change({ conditions: this.conditions().with(position, condition) });
  }

  protected liken(changes: Partial<Alike>): void {
    this.change({ alike: { ...NEW_ALIKE, ...this.pass().alike, ...changes } });
  }

  protected toggle(side: SideName, id: string): void {
    this.liken({ [side]: toggled(this.pass().alike?.[side] ?? [], id) });
  }
}
