import { ChangeDetectionStrategy, Component, computed, inject, input } from "@angular/core";
import { count } from "../ui/format";
import { type Option, OptionList } from "../ui/option-list";
import { Popover } from "../ui/popover";
import { Prose } from "../ui/prose";
import { DraftSession } from "./draft-session";
import { isSameSet, namesOf, type Review } from "./review";

@Component({
  selector: "cv-key-card",
  imports: [OptionList, Popover, Prose],
  template: `
    <header>
      <h3>Primary key</h3>
      @if (review().chosen.key && !session.isLocked()) {
        <button class="link" type="button" (click)="choose(null)">Use the suggestion</button>
      }
    </header>
    <button
      class="input"
      type="button"
      [aria-label]="'Primary key: ' + label()"
      [title]="label()"
      [disabled]="session.isLocked()"
      [cvPopover]="list"
    >
      {{ label() }}
    </button>
    <ng-template #list let-popover="dialogRef">
      <cv-option-list
        class="popover"
        label="Keys"
        [options]="options()"
        (picked)="choose($event); popover.close()"
      />
    </ng-template>
    @if (current(); as key) {
      <p class="quiet"><cv-prose [text]="key.reason" /></p>
      @if (key.offendingRows.length > 0) {
        <p class="quiet">The first rows with a repeated or empty key: {{ key.offendingRows.join(", ") }}.</p>
      }
    } @else if (review().key.length === 0) {
      <p class="quiet">Every row is kept. To make a key, switch it on beside one or more columns.</p>
    }
    @if (mayRepeat()) {
      <label class="check">
        <input
          #allow
          type="checkbox"
          [checked]="review().allowRepeatedKeys"
          [disabled]="session.isLocked()"
          (change)="session.edit({ allowRepeatedKeys: allow.checked })"
        />
        Allow repeated keys, and keep every row
      </label>
    }
    @if (coarser(); as coarser) {
      <p>
        <button
          class="link"
          type="button"
          (click)="session.edit({ key: [coarser.id], shape: 'MANY_TO_ONE' })"
        >
          Group the rows into one record per {{ coarser.name }}
        </button>
      </p>
    }
  `,
  styleUrl: "./card.css",
  host: { class: "card stack", role: "group", "aria-label": "Key" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class KeyCard {
  readonly review = input.required<Review>();

  protected readonly session = inject(DraftSession);
  protected readonly label = computed(() => namesOf(this.review(), this.review().key) || "No key");
  protected readonly current = computed(() =>
    this.review().proposal.keyCandidates.find(({ columnIds }) => isSameSet(columnIds, this.review().key)),
  );
  protected readonly coarser = computed(() => {
    const { columns, effect } = this.review();
    return this.session.isLocked() ? undefined : columns.find(({ id }) => id === effect.coarserKey);
  });
  protected readonly mayRepeat = computed(() => {
    const { allowRepeatedKeys, effect } = this.review();
    return (
      allowRepeatedKeys ||
      effect.problems.some(({ kind }) => kind === "KEY_NOT_UNIQUE" || kind === "SHAPE_BROKEN")
    );
  });
  protected readonly options = computed((): Option<string[]>[] => [
    ...this.review().proposal.keyCandidates.map((key) => ({
      value: key.columnIds,
      label: key.columns.join(" + "),
      hint: key.unique ? "unique" : `${count(key.repeatedRows + key.emptyRows, "row")} repeated or empty`,
      isChosen: key === this.current(),
    })),
    { value: [], label: "No key", isChosen: this.review().key.length === 0 },
  ]);

  protected choose(key: string[] | null): void {
    // With no join, a shape can only be the grouping by a coarser key, which goes with that key.
    this.session.edit(this.review().join ? { key } : { key, shape: null });
  }
}
