import { ChangeDetectionStrategy, Component, inject, input } from "@angular/core";
import { LeftOutLines } from "../datasets/left-out-lines";
import { Popover } from "../ui/popover";
import { Prose } from "../ui/prose";
import { TypedText } from "../ui/typed-text";
import { DraftSession } from "./draft-session";
import { ReadingForm } from "./reading-form";
import type { Review } from "./review";

@Component({
  selector: "cv-file-card",
  imports: [LeftOutLines, Popover, Prose, ReadingForm, TypedText],
  template: `
    @let reading = review().proposal.reading;
    <header>
      <h3>File</h3>
      <button class="link" type="button" [cvPopover]="options">Reading options</button>
      <ng-template #options let-popover="dialogRef">
        <cv-reading-form
          class="popover"
          [sheets]="reading.sheets"
          [fileName]="session.draft()?.fileName ?? ''"
          [overrides]="session.overrides()"
          [isLocked]="session.isLocked()"
          (applied)="session.edit({ reading: $event }); popover.close()"
        />
      </ng-template>
    </header>
    <input
      class="input"
      aria-label="Description"
      placeholder="Add a description"
      [disabled]="session.isLocked()"
      [cvTypedText]="session.description()"
      (committed)="session.edit({ description: $event })"
    />
    <p class="quiet"><cv-prose [text]="reading.summary" />&ngsp;<cv-left-out-lines [reading]="reading" /></p>
    <label class="check quiet" title="An attribute that takes the most recent value goes by this date">
      <span>Data as of</span>
      <input
        class="input"
        type="date"
        [disabled]="session.isLocked()"
        [cvTypedText]="session.asOf()"
        (committed)="session.edit({ asOf: $event || null })"
      />
    </label>
  `,
  styleUrl: "./card.css",
  styles: `
    cv-reading-form {
      width: min(480px, 92vw);
      max-height: 80vh;
      padding: var(--s4);
    }
    label {
      margin-top: auto;
    }
    label .input {
      --control: 26px;
      width: auto;
    }
  `,
  host: { class: "card stack", role: "group", "aria-label": "File" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class FileCard {
  readonly review = input.required<Review>();

  protected readonly session = inject(DraftSession);
}
