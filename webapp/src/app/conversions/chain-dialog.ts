import { DIALOG_DATA, DialogRef } from "@angular/cdk/dialog";
import { ChangeDetectionStrategy, Component, computed, inject, signal } from "@angular/core";
import { ChainEditor } from "./chain-editor";
import type { Chain } from "./conversion";
import { stepFault } from "./faults";

export interface ChainQuestion {
  readonly column: string;
  readonly samples: readonly string[];
  readonly chain: Chain;
}

/** Asks for the conversions of one column. */
@Component({
  selector: "cv-chain-dialog",
  imports: [ChainEditor],
  template: `
    <div class="dialog medium">
      <h2>Convert {{ data.column }}</h2>
      <p class="quiet">
        Its values go through these steps, in order, before they are compared and merged. The file stays as it
        is.
      </p>
      @if (data.samples.length > 0) {
        <p class="clip"><span class="quiet">Such as</span> {{ data.samples.join(" · ") }}</p>
      }
      <cv-chain-editor [(chain)]="chain" />
      <footer>
        <button class="button" type="button" (click)="dialog.close()">Cancel</button>
        <button class="button primary" type="button" [disabled]="hasFault()" (click)="dialog.close(chain())">
          Apply
        </button>
      </footer>
    </div>
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class ChainDialog {
  protected readonly data = inject<ChainQuestion>(DIALOG_DATA);
  protected readonly dialog = inject<DialogRef<Chain>>(DialogRef);
  protected readonly chain = signal(this.data.chain);
  protected readonly hasFault = computed(() => this.chain().some(stepFault));
}
