import { ChangeDetectionStrategy, Component, computed, input, model } from "@angular/core";
import { ChainEditor } from "../conversions/chain-editor";
import type { Chain } from "../conversions/conversion";
import { ColumnChoice, type NamedColumn } from "../ui/column-choice";
import { LiveValue } from "../ui/live-value";
import type { Operand } from "./rules";

/** One side of a condition: a column, or several joined, and its conversions. */
@Component({
  selector: "cv-operand-editor",
  imports: [ChainEditor, ColumnChoice, LiveValue],
  template: `
    @for (id of ids(); track $index; let position = $index) {
      <cv-column-choice
        [label]="label() + ' column'"
        [none]="ids().length > 1 ? 'Remove this column' : ''"
        [columns]="columns()"
        [chosen]="[id]"
        (picked)="choose(position, $event)"
      />
    }
    @if (ids().length > 1) {
      <label class="check quiet">
        Joined with
        <input
          #box
          class="input"
          autocomplete="off"
          placeholder="nothing"
          maxlength="10"
          [cvLiveValue]="operand().separator"
          (input)="separate(box.value)"
        />
      </label>
    }
    <cv-chain-editor [chain]="operand().conversions ?? []" (chainChange)="convert($event)">
      <button class="link" type="button" (click)="join()">Join a column</button>
    </cv-chain-editor>
  `,
  styles: `
    :host {
      display: flex;
      flex-direction: column;
      gap: var(--s1);
      min-width: 0;
    }
    label {
      --control: 26px;
      font-size: var(--small);
    }
    input {
      width: 72px;
      color: var(--ink);
    }
  `,
  host: { role: "group", "[attr.aria-label]": "label()" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class OperandEditor {
  readonly operand = model.required<Operand>();
  readonly label = input.required<string>();
  readonly columns = input.required<readonly NamedColumn[]>();

  protected readonly ids = computed(() =>
    this.operand().columns.length > 0 ? this.operand().columns : [""],
  );

  protected choose(position: number, id: string): void {
    this.change({ columns: id ? this.ids().with(position, id) : this.ids().toSpliced(position, 1) });
  }

  protected join(): void {
    this.change({ columns: [...this.ids(), ""] });
  }

  protected separate(separator: string): void {
    this.change({ separator: separator || undefined });
  }

  protected convert(chain: Chain): void {
    this.change({ conversions: chain.length > 0 ? chain : undefined });
  }

  private change(changes: Partial<Operand>): void {
    this.operand.update((operand) => ({ ...operand, ...changes }));
  }
}
