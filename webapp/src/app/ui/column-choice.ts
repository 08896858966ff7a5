import { ChangeDetectionStrategy, Component, computed, input, output } from "@angular/core";
import { type Option, OptionList } from "./option-list";
import { Popover } from "./popover";

export interface NamedColumn {
  readonly id: string;
  readonly name: string;
}

export const nameOf = (columns: readonly NamedColumn[], id: string): string =>
  columns.find((column) => column.id === id)?.name ?? id;

/** A button that shows the chosen columns, and opens a list of all. It gives the id of each that is picked. */
@Component({
  selector: "cv-column-choice",
  imports: [OptionList, Popover],
  template: `
    <button
      class="input"
      type="button"
      [class.quiet]="!names()"
      [aria-label]="label() + ': ' + (names() || placeholder())"
      [title]="names()"
      [cvPopover]="list"
    >
      {{ names() || placeholder() }}
    </button>
    <ng-template #list let-popover="dialogRef">
      <cv-option-list
        class="popover"
        [label]="label()"
        [options]="options()"
        [isMultiple]="isMultiple()"
        (picked)="picked.emit($event); isMultiple() || popover.close()"
      />
    </ng-template>
  `,
  styles: `
    :host {
      display: grid;
      min-width: 0;
    }
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class ColumnChoice {
  readonly label = input.required<string>();
  readonly columns = input.required<readonly NamedColumn[]>();
  readonly chosen = input.required<readonly (string | null | undefined)[]>();
  readonly placeholder = input("Choose a column");
  /** What to call the choice of no column, which gives "". */
  readonly none = input("");
  readonly isMultiple = input(false);
  readonly picked = output<string>();

  protected readonly names = computed(() =>
    this.chosen()
      .flatMap((id) => (id ? [nameOf(this.columns(), id)] : []))
      .join(", "),
  );
  protected readonly options = computed((): Option<string>[] => [
    ...(this.none() ? [{ value: "", label: this.none() }] : []),
    ...this.columns().map(({ id, name }) => ({
      value: id,
      label: name,
      isChosen: this.chosen().includes(id),
    })),
  ]);
}
