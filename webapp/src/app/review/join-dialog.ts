import { DIALOG_DATA, DialogRef } from "@angular/cdk/dialog";
import { ChangeDetectionStrategy, Component, computed, inject, signal } from "@angular/core";
import type { JoinInput } from "../api/generated";
import { OptionList } from "../ui/option-list";
import { TYPE_NAMES } from "../ui/words";
import type { MasterAttribute } from "./mapping-picker";
import { namesOf, type Review, toggled } from "./review";

/** Asks for any columns, and the attributes to match them with. */
@Component({
  selector: "cv-join-dialog",
  imports: [OptionList],
  template: `
    <div class="dialog">
      <h2>Join on other columns</h2>
      <p class="quiet">
        Pick columns and attributes in matching order. One on either side can match several on the other,
        where a key is split.
      </p>
      <div class="sides">
        <section>
          <h3 class="clip">In the file: {{ columnNames() || "none yet" }}</h3>
          <cv-option-list
            class="card"
            label="Columns"
            [isMultiple]="true"
            [options]="columnOptions()"
            (picked)="columns.set(toggled(columns(), $event))"
          />
        </section>
        <section>
          <h3 class="clip">In the master: {{ attributes().join(" + ") || "none yet" }}</h3>
          <cv-option-list
            class="card"
            label="Attributes"
            [isMultiple]="true"
            [options]="attributeOptions()"
            (picked)="attributes.set(toggled(attributes(), $event))"
          />
        </section>
      </div>
      <label class="check">
        <input #exact type="checkbox" [checked]="data.review.isJoinExact" /> Keys must match exactly, in case,
        padding, leading zeros and punctuation
      </label>
      <footer>
        <button class="button" type="button" (click)="dialog.close()">Cancel</button>
        <button
          class="button primary"
          type="button"
          [disabled]="!fits()"
          (click)="dialog.close({ columns: columns(), attributes: attributes(), exact: exact.checked })"
        >
          Join
        </button>
      </footer>
    </div>
  `,
  styles: `
    .dialog {
      width: min(720px, 92vw);
    }
    .sides {
      display: grid;
      grid-template-columns: repeat(2, minmax(0, 1fr));
      gap: var(--s4);
    }
    section {
      display: grid;
      grid-template: auto 1fr / minmax(0, 1fr);
      gap: var(--s2);
    }
    .sides cv-option-list {
      width: auto;
    }
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class JoinDialog {
  protected readonly data = inject<{ review: Review; attributes: readonly MasterAttribute[] }>(DIALOG_DATA);

  protected readonly dialog = inject<DialogRef<JoinInput>>(DialogRef);
  protected readonly toggled = toggled;
  protected readonly columns = signal<string[]>([]);
  protected readonly attributes = signal<string[]>([]);
  protected readonly columnNames = computed(() => namesOf(this.data.review, this.columns()));
  protected readonly fits = computed(() => {
    const sizes = [this.columns().length, this.attributes().length];
    return !sizes.includes(0) && (sizes[0] === sizes[1] || sizes.includes(1));
  });
  protected readonly columnOptions = computed(() =>
    this.data.review.columns.map(({ id, name, type }) => ({
      value: id,
      label: name,
      hint: TYPE_NAMES[type],
      isChosen: this.columns().includes(id),
    })),
  );
  protected readonly attributeOptions = computed(() =>
    this.data.attributes.map(({ name, type }) => ({
      value: name,
      label: name,
      hint: TYPE_NAMES[type],
      isChosen: this.attributes().includes(name),
    })),
  );
}
