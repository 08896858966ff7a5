import { Dialog, DIALOG_DATA, DialogRef } from "@angular/cdk/dialog";
import { ChangeDetectionStrategy, Component, inject, Injectable, signal } from "@angular/core";
import { firstValueFrom } from "rxjs";
import type { Signature } from "../api/generated";
import { Bar } from "./bar";
import { Prose } from "./prose";
import { SignatureFields, Signer } from "./signature";
import { Submission } from "./submission";

export interface Question {
  heading: string;
  /** Names may stand in backticks. */
  text?: string;
  /** What the button that agrees says. */
  action: string;
  isDangerous?: boolean;
  /** Asks for a line of text too. */
  field?: { label: string; value?: string; placeholder?: string; isOptional?: boolean; hint?: string };
  /** Whether it makes an edit, which can have a name and a note. */
  isSigned?: boolean;
  /** Runs before the dialog closes. If it fails, the dialog stays and says why. */
  submit?: (text: string, signature: Signature) => Promise<unknown>;
}

@Component({
  selector: "cv-question",
  imports: [Bar, Prose, SignatureFields],
  template: `
    <form class="dialog" (submit)="$event.preventDefault(); submit()">
      <h2>{{ question.heading }}</h2>
      @if (question.text; as text) {
        <p><cv-prose [text]="text" /></p>
      }
      @if (question.field; as field) {
        <label class="field">
          {{ field.label }}
          <input
            #input
            class="input"
            autocomplete="off"
            [placeholder]="field.placeholder ?? ''"
            [required]="!field.isOptional"
            [value]="text()"
            (focus)="input.select()"
            (input)="text.set(input.value)"
          />
        </label>
        @if (field.hint; as hint) {
          <small class="hint quiet">{{ hint }}</small>
        }
      }
      @if (question.isSigned) {
        <cv-signature-fields [(note)]="note" />
      }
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
        <button class="button" type="submit" [class]="question.isDangerous ? 'danger' : 'primary'">
          {{ question.action }}
        </button>
      </footer>
    </form>
  `,
  styles: `
    .hint {
      margin-top: calc(-1 * var(--s3));
    }
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
class QuestionDialog {
  protected readonly question = inject<Question>(DIALOG_DATA);
  protected readonly dialog = inject<DialogRef<string>>(DialogRef);
  protected readonly text = signal(this.question.field?.value ?? "");
  protected readonly note = signal("");
  protected readonly submission = new Submission(this.question.heading);
  private readonly signer = inject(Signer);

  protected submit(): void {
    const text = this.text().trim();
    void this.submission.run(async () => {
      await this.question.submit?.(text, this.signer.sign(this.note()));
      return text;
    });
  }
}

@Injectable({ providedIn: "root" })
export class Questions {
  private readonly dialog = inject(Dialog);

  /** Gives what was typed, which is empty where there is no field, or undefined if the person declines. */
  ask(question: Question): Promise<string | undefined> {
    const config = { data: question, ariaLabel: question.heading };
    return firstValueFrom(this.dialog.open<string>(QuestionDialog, config).closed);
  }

  async confirm(question: Question): Promise<boolean> {
    return (await this.ask(question)) !== undefined;
  }
}
