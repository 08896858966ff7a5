import { DIALOG_DATA, DialogRef } from "@angular/cdk/dialog";
import { ChangeDetectionStrategy, Component, computed, inject, signal } from "@angular/core";
import { X } from "lucide";
import type { EstimateFragment } from "../api/generated";
import { ColumnChoice, type NamedColumn } from "../ui/column-choice";
import { Icon } from "../ui/icon";

export interface Key {
  readonly left: string[];
  readonly right: string[];
}

/** Asks for the baseline's key. It gives an empty one to have it chosen again. */
@Component({
  selector: "cv-key-dialog",
  imports: [ColumnChoice, Icon],
  template: `
    <div class="dialog medium">
      <h2>The baseline's key</h2>
      <p class="quiet">
        Rows count towards the baseline if these columns agree as they are written. The rules do not change.
      </p>
      @for (pair of pairs(); track $index; let position = $index) {
        <div class="pair">
          <cv-column-choice
            label="Left column"
            [columns]="data.left"
            [chosen]="[pair.left]"
            (picked)="set(position, { left: $event, right: pair.right })"
          />
          <span class="quiet">is</span>
          <cv-column-choice
            label="Right column"
            [columns]="data.right"
            [chosen]="[pair.right]"
            (picked)="set(position, { left: pair.left, right: $event })"
          />
          <button
            class="button plain square"
            type="button"
            aria-label="Remove these columns"
            [disabled]="pairs().length === 1"
            (click)="pairs.set(pairs().toSpliced(position, 1))"
          >
            <cv-icon [icon]="X" />
          </button>
        </div>
      }
      <button class="link" type="button" (click)="add()">Add columns</button>
      <footer>
        @if (data.baseline.isChosen) {
          <button class="button" type="button" (click)="dialog.close({ left: [], right: [] })">
            Let Converge choose
          </button>
          <span class="grow"></span>
        }
        <button class="button" type="button" (click)="dialog.close()">Cancel</button>
        <button class="button primary" type="button" [disabled]="!isWhole()" (click)="apply()">
          Estimate
        </button>
      </footer>
    </div>
  `,
  styles: `
    .pair {
      display: grid;
      grid-template-columns: minmax(0, 1fr) auto minmax(0, 1fr) auto;
      align-items: center;
      gap: var(--s2);
    }
    .link {
      align-self: flex-start;
    }
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class KeyDialog {
  protected readonly X = X;
  protected readonly data = inject<{ baseline: EstimateFragment; left: NamedColumn[]; right: NamedColumn[] }>(
    DIALOG_DATA,
  );
  protected readonly dialog = inject<DialogRef<Key>>(DialogRef);
  protected readonly pairs = signal(
    this.data.baseline.leftKey.map((left, at) => ({ left, right: this.data.baseline.rightKey[at] ?? "" })),
  );
  protected readonly isWhole = computed(() => this.pairs().every(({ left, right }) => left && right));

  constructor() {
    if (this.pairs().length === 0) this.add();
  }

  protected add(): void {
    this.pairs.update((pairs) => [...pairs, { left: "", right: "" }]);
  }

  protected set(position: number, pair: { left: string; right: string }): void {
    this.pairs.update((pairs) => pairs.with(position, pair));
  }

  protected apply(): void {
    const pairs = this.pairs();
    this.dialog.close({ left: pairs.map(({ left }) => left), right: pairs.map(({ right }) => right) });
  }
}
