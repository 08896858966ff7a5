// The name and note that go with an edit. Both are optional, and nothing checks them.

import { ChangeDetectionStrategy, Component, inject, Injectable, model, signal } from "@angular/core";
import { UserPen } from "lucide";
import type { Signature } from "../api/generated";
import { Icon } from "./icon";
import { Popover } from "./popover";

const NAME = "name";

/** Remembers the name in this browser. A note belongs to the page or dialog on which it was written. */
@Injectable({ providedIn: "root" })
export class Signer {
  readonly name = signal(localStorage.getItem(NAME) ?? "");

  rename(name: string): void {
    this.name.set(name);
    localStorage.setItem(NAME, name);
  }

  sign(note = ""): Signature {
    return { by: this.name().trim() || null, note: note.trim() || null };
  }
}

@Component({
  selector: "cv-signature-fields",
  template: `
    <label class="field">
      Your name
      <input
        #name
        class="input"
        autocomplete="off"
        placeholder="Optional"
        [value]="signer.name()"
        (input)="signer.rename(name.value)"
      />
    </label>
    <label class="field">
      Note
      <input
        #why
        class="input"
        autocomplete="off"
        placeholder="Why? Optional"
        [value]="note()"
        (input)="note.set(why.value)"
      />
    </label>
  `,
  styles: `
    :host {
      display: grid;
      grid-template-columns: minmax(0, 1fr) minmax(0, 2fr);
      gap: var(--s3);
    }
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class SignatureFields {
  readonly note = model.required<string>();

  protected readonly signer = inject(Signer);
}

/** For a page on which many edits are made: shows what goes with each, and lets a person change it. */
@Component({
  selector: "cv-signature-button",
  imports: [Icon, Popover, SignatureFields],
  template: `
    <button
      class="button plain small"
      type="button"
      title="The name and note that go with your edits"
      [cvPopover]="form"
    >
      <cv-icon [icon]="UserPen" />
      <span class="clip">{{ signer.name() || "Add your name" }} · {{ note() || "no note" }}</span>
    </button>
    <ng-template #form let-popover="dialogRef">
      <form class="popover stack" (submit)="$event.preventDefault(); popover.close()">
        <cv-signature-fields [(note)]="note" />
        <div class="row">
          <small class="grow quiet">They go with each change that you make here from now on.</small>
          <button class="button" type="submit">Done</button>
        </div>
      </form>
    </ng-template>
  `,
  styles: `
    :host {
      --icon: 14px;
      display: flex;
    }
    .clip {
      max-width: min(280px, 24vw);
    }
    .popover {
      --gap: var(--s3);
      width: min(460px, 92vw);
      padding: var(--s4);
    }
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class SignatureButton {
  readonly note = model.required<string>();

  protected readonly UserPen = UserPen;
  protected readonly signer = inject(Signer);
}
