import { ChangeDetectionStrategy, Component, computed, inject, input, linkedSignal } from "@angular/core";
import { Access } from "../api/access";
import { Activity } from "../api/activity";
import { Connection } from "../api/connection";
import { DescribeDatasetDocument, type ListedDatasetFragment } from "../api/generated";
import { TypedText } from "../ui/typed-text";

/** A dataset's description, edited in place. */
@Component({
  selector: "cv-dataset-description",
  imports: [TypedText],
  template: `
    <textarea
      rows="1"
      class="input"
      [placeholder]="access.canWrite() ? 'Add a description' : 'No description'"
      [aria-label]="'Description of ' + dataset().fileName"
      [readOnly]="!access.canWrite()"
      [cvTypedText]="text()"
      (committed)="describe($event)"
    ></textarea>
  `,
  styles: `
    :host {
      display: block;
      margin-left: -11px;
    }
    textarea.input {
      display: block;
      width: 100%;
      max-height: calc(3lh + 6px);
      padding-block: 2px;
      resize: none;
      field-sizing: content;
    }
    textarea:not(:hover, :focus),
    textarea:read-only {
      border-color: transparent;
      background: none;
    }
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class DatasetDescription {
  readonly dataset = input.required<ListedDatasetFragment>();

  protected readonly access = inject(Access);
  private readonly activity = inject(Activity);
  private readonly connection = inject(Connection);
  private readonly saved = computed(() => this.dataset().description);
  protected readonly text = linkedSignal(() => this.saved());

  protected async describe(description: string): Promise<void> {
    const { id, fileName } = this.dataset();
    this.text.set(description);
    while (!(await this.activity.run(`Describe ${fileName}`, DescribeDatasetDocument, { id, description }))) {
      if (!this.connection.isLost()) return this.text.set(this.saved());
      await this.connection.whenBack();
      if (this.text() !== description) return;
    }
  }
}
