import { ChangeDetectionStrategy, Component, computed, input, linkedSignal, output } from "@angular/core";
import { Plus, X } from "lucide";
import { PairableColumnsDocument } from "../api/generated";
import { query } from "../api/query";
import { Icon } from "../ui/icon";
import { Loaded } from "../ui/loaded";
import { keyPair, type Pairing, type Request, writeKeyPair } from "./comparison";

/** How rows are paired, and when two cells count as equal. */
@Component({
  selector: "cv-pairing-form",
  imports: [Icon, Loaded],
  template: `
    <form class="stack" (submit)="$event.preventDefault(); submit(exact.checked, tolerance.value)">
      <div class="field" role="group" aria-label="Key">
        Pair rows by
        <cv-loaded [query]="answer">
          @for (pair of pairs(); track $index; let position = $index) {
            <div class="pair">
              @for (names of columns(); track $index; let side = $index) {
                <select
                  #chosen
                  class="input grow"
                  [aria-label]="side === 0 ? 'Column of the first' : 'Column of the second'"
                  (change)="choose(position, pair.with(side, chosen.value))"
                >
                  @for (name of names; track $index) {
                    <option [value]="name" [selected]="name === pair[side]">{{ name }}</option>
                  }
                </select>
              }
              <button
                class="button plain square"
                type="button"
                aria-label="Remove this pair of columns"
                (click)="pairs.set(pairs().toSpliced(position, 1))"
              >
                <cv-icon [icon]="icons.X" />
              </button>
            </div>
          } @empty {
            <small>The key that Converge finds, unless you choose one.</small>
          }
        </cv-loaded>
        <button class="button small" type="button" (click)="add()">
          <cv-icon [icon]="icons.Plus" /> Key column
        </button>
      </div>
      <label class="check">
        <input #exact type="checkbox" [checked]="isExact()" (change)="isExact.set(exact.checked)" />
        Compare cells as written, so that 1.50 differs from 1.5
      </label>
      <label class="field">
        Tolerance
        <input
          #tolerance
          class="input"
          autocomplete="off"
          placeholder="None"
          [pattern]="AMOUNT"
          [disabled]="isExact()"
          [value]="request().tolerance ?? ''"
        />
        <small>How far numbers may differ: an amount such as 0.01, or a share such as 0.1%.</small>
      </label>
      <button class="button primary" type="submit">Compare</button>
    </form>
  `,
  styles: `
    form {
      width: min(420px, 90vw);
      padding: var(--s4);
    }
    .pair {
      display: flex;
      gap: var(--s2);
      font-weight: 400;
    }
    .small {
      align-self: flex-start;
    }
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class PairingForm {
  readonly request = input.required<Request>();
  readonly changed = output<Pairing>();

  protected readonly icons = { Plus, X };
  protected readonly AMOUNT = String.raw`\s*\d+(\.\d+)?%?\s*`;
  protected readonly answer = query(PairableColumnsDocument, () => {
    const { left, right } = this.request();
    return { left, right };
  });
  protected readonly columns = computed(() =>
    [this.answer.value()?.left, this.answer.value()?.right].map(
      (dataset) => dataset?.columns.nodes.map(({ name }) => name) ?? [],
    ),
  );
  protected readonly pairs = linkedSignal<string[][]>(() => this.request().key.map(keyPair));
  protected readonly isExact = linkedSignal(() => this.request().exact);

  protected add(): void {
    const unused = this.columns().map((names, side) =>
      names.filter((name) => !this.pairs().some((pair) => pair[side] === name)),
    );
    const [left, right] = unused.map(([name]) => name);
    if (left !== undefined && right !== undefined) this.pairs.update((pairs) => [...pairs, [left, right]]);
  }

  protected choose(position: number, pair: string[]): void {
    this.pairs.update((pairs) => pairs.with(position, pair));
  }

  protected submit(exact: boolean, tolerance: string): void {
    this.changed.emit({
      key: this.pairs().map(writeKeyPair),
      exact,
      tolerance: exact ? "" : tolerance.trim(),
    });
  }
}
