import { ChangeDetectionStrategy, Component, inject, input, signal } from "@angular/core";
import { PencilLine } from "lucide";
import type { AppliedEditFragment } from "../api/generated";
import { Icon } from "../ui/icon";
import { Prose } from "../ui/prose";
import type { EditLine } from "./record";
import { RecordEditor } from "./record-editor";

/** A line of a record's lineage that says what a person or a rule did, with the way to take it back. */
@Component({
  selector: "cv-edit-note",
  imports: [Icon, Prose],
  template: `
    <cv-icon [icon]="PencilLine" />
    <p>
      <cv-prose [text]="line().text" />&ngsp;
      @if (isEditable() && line().edit; as edit) {
        <button class="link" type="button" [disabled]="isUndoing()" (click)="undo(edit)">Undo</button>
      }
    </p>
  `,
  styles: `
    :host {
      --icon: 13px;
      display: flex;
      gap: 6px;
      max-width: 620px;
      color: var(--ink);
      font-size: var(--small);
      line-height: 20px;
    }
    cv-icon {
      margin-top: 3px;
      color: var(--accent);
    }
    .link {
      font-weight: 500;
    }
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class EditNote {
  readonly entity = input.required<string>();
  readonly line = input.required<EditLine>();
  readonly isEditable = input.required<boolean>();

  protected readonly PencilLine = PencilLine;
  protected readonly isUndoing = signal(false);
  private readonly editor = inject(RecordEditor);

  protected async undo(edit: AppliedEditFragment): Promise<void> {
    this.isUndoing.set(true);
    await this.editor.undo(this.entity(), edit);
    this.isUndoing.set(false);
  }
}
