import { booleanAttribute, ChangeDetectionStrategy, Component, computed, input, output } from "@angular/core";
import { type EndpointInput, TestConnectionDocument } from "../api/generated";
import { query } from "../api/query";
import { OptionList } from "../ui/option-list";
import { CountPipe } from "../ui/pipes";
import { Prose } from "../ui/prose";

/** A system's tables, for a popover. It logs in only once it is opened. */
@Component({
  selector: "cv-table-picker",
  imports: [CountPipe, OptionList, Prose],
  template: `
    @if (failure(); as failure) {
      <p class="notice bad" role="alert"><cv-prose [text]="'Its tables cannot be listed: ' + failure" /></p>
    }
    <cv-option-list
      label="Tables"
      [isLoading]="!answer.value() && !failure()"
      [isMultiple]="isMultiple()"
      [options]="options()"
      (picked)="picked.emit($event)"
    />
    @if (isMultiple() && tables().length > 1) {
      <button class="button small" type="button" (click)="pickedAll.emit(tables())">
        Add all {{ tables().length | count: "table" }}
      </button>
    }
  `,
  styles: `
    :host {
      display: block;
      width: min-content;
    }
    p,
    button {
      margin: var(--s2);
    }
  `,
  host: { class: "popover" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class TablePicker {
  readonly endpoint = input.required<EndpointInput>();
  readonly chosen = input.required<readonly string[]>();
  readonly isMultiple = input(false, { transform: booleanAttribute });
  readonly picked = output<string>();
  readonly pickedAll = output<string[]>();

  protected readonly answer = query(TestConnectionDocument, () => ({ endpoint: this.endpoint() }));
  protected readonly failure = computed(
    () => this.answer.error()?.message ?? this.answer.value()?.testConnection.error,
  );
  protected readonly tables = computed(() => this.answer.value()?.testConnection.tables ?? []);
  protected readonly options = computed(() => {
    const chosen = new Set(this.chosen());
    return this.tables().map((name) => ({ value: name, label: name, isChosen: chosen.has(name) }));
  });
}
