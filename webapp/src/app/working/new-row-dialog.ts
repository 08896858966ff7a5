import { DIALOG_DATA, DialogRef } from "@angular/cdk/dialog";
import { ChangeDetectionStrategy, Component, inject, signal } from "@angular/core";
import { KeyRound } from "lucide";
import type { CellInput, Signature, WorkingColumnFragment } from "../api/generated";
import { Bar } from "../ui/bar";
import { Icon } from "../ui/icon";
import { Prose } from "../ui/prose";
import { SignatureFields, Signer } from "../ui/signature";
import { Submission } from "../ui/submission";
import { TYPE_NAMES } from "../ui/words";

export interface NewRow {
  readonly columns: readonly WorkingColumnFragment[];
  readonly note: string;
  /** If it fails, the dialog stays and says why. */
  readonly submit: (cells: CellInput[], signature: Signature) => Promise<void>;
}

/** A row needs its key before it can be saved, so it is filled in here and not in the grid. */
@Component({
  selector: "cv-new-row-dialog",
  imports: [Bar, Icon, Prose, SignatureFields],
  template: `
    <form class="dialog medium" (submit)="$event.preventDefault(); submit()">
      <h2>Add a row</h2>
      <div class="cells">
        @for (column of columns; track column.id) {
          <label class="field">
            <span class="clip" [title]="column.name">
              @if (column.isKey) {
                <cv-icon [icon]="KeyRound" />
              }
              {{ column.name }}
            </span>
            <input
              #cell
              class="input"
              autocomplete="off"
              [placeholder]="types[column.type]"
              [required]="column.isKey"
              (input)="values.set(column.id, cell.value)"
            />
          </label>
        }
      </div>
      <cv-signature-fields [(note)]="note" />
      @if (submission.isBusy()) {
        <cv-bar />
      }
      @if (submission.failure(); as failure) {
        <p class="notice bad" role="alert"><cv-prose [text]="failure" /></p>
      }
      <footer>
        <button class="button" type="button" (click)="dialog.close()">
          {{ submission.isBusy() ? "Close" : "Cancel" }}
        </button>
        <button class="button primary" type="submit">Add</button>
      </footer>
    </form>
  `,
  styles: `
    .cells {
      --icon: 13px;
      display: grid;
      grid-template-columns: repeat(2, minmax(0, 1fr));
      gap: var(--s3);
      padding-bottom: var(--s4);
      overflow-y: auto;
      border-bottom: 1px solid var(--rule);
    }
    .cells span {
      font-weight: 500;
    }
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class NewRowDialog {
  private readonly data = inject<NewRow>(DIALOG_DATA);
  private readonly signer = inject(Signer);

  protected readonly KeyRound = KeyRound;
  protected readonly types = TYPE_NAMES;
  protected readonly dialog = inject(DialogRef);
  protected readonly columns = this.data.columns.toSorted((a, b) => Number(b.isKey) - Number(a.isKey));
  protected readonly values = new Map<string, string>();
  protected readonly note = signal(this.data.note);
  protected readonly submission = new Submission("Add a row");

  protected submit(): void {
    const cells = [...this.values].map(([column, value]) => ({ column, value }));
    void this.submission.run(() => this.data.submit(cells, this.signer.sign(this.note())));
  }
}
