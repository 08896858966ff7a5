import { ChangeDetectionStrategy, Component, computed, input, output } from "@angular/core";
import type { MasterAttributeFragment } from "../api/generated";
import type { Parameters } from "../ui/address";
import { OptionList } from "../ui/option-list";
import { CountPipe } from "../ui/pipes";
import { type ColumnChoice, listsFor, shownNames } from "./columns";

@Component({
  selector: "cv-column-chooser",
  imports: [CountPipe, OptionList],
  template: `
    <cv-option-list
      label="Columns to show"
      [isMultiple]="true"
      [options]="options()"
      (picked)="toggle($event)"
    />
    <footer class="stack">
      @if (derivedCount() > 0) {
        <label class="check">
          <input
            #derived
            type="checkbox"
            role="switch"
            [checked]="choice().hidesDerived"
            (change)="changed.emit({ derived: derived.checked ? 'hidden' : null })"
          />
          Hide {{ derivedCount() | count: "derived attribute" }}
        </label>
      }
      <div class="row">
        <button
          class="button small"
          type="button"
          (click)="changed.emit({ show: [], hide: [], derived: null })"
        >
          Show all
        </button>
        <button class="button small" type="button" (click)="showKey()">Show only the key</button>
      </div>
    </footer>
  `,
  styles: `
    footer {
      --gap: var(--s3);
      padding: var(--s3);
      border-top: 1px solid var(--rule);
    }
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class ColumnChooser {
  readonly attributes = input.required<readonly MasterAttributeFragment[]>();
  readonly choice = input.required<ColumnChoice>();
  readonly changed = output<Parameters>();

  private readonly names = computed(() => this.attributes().map(({ name }) => name));
  private readonly listed = computed(() =>
    shownNames(this.attributes(), { ...this.choice(), hidesDerived: false }),
  );
  protected readonly derivedCount = computed(
    () => this.attributes().filter(({ determinedBy }) => determinedBy !== null).length,
  );
  protected readonly options = computed(() => {
    const listed = new Set(this.listed());
    return this.attributes()
      .filter(({ determinedBy }) => determinedBy === null || !this.choice().hidesDerived)
      .map(({ name, isKey, determinedBy }) => ({
        value: name,
        label: name,
        hint: isKey ? "Key" : determinedBy === null ? "" : `Derived from ${determinedBy}`,
        isChosen: listed.has(name),
      }));
  });

  protected toggle(name: string): void {
    const listed = this.listed();
    const shown = listed.includes(name) ? listed.filter((other) => other !== name) : [...listed, name];
    if (shown.length > 0) this.changed.emit(listsFor(this.names(), shown));
  }

  protected showKey(): void {
    const key = this.attributes().flatMap(({ name, isKey }) => (isKey ? [name] : []));
    this.changed.emit(listsFor(this.names(), key.length > 0 ? key : this.names().slice(0, 1)));
  }
}
