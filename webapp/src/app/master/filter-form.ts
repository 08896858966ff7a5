import {
  afterRenderEffect,
  ChangeDetectionStrategy,
  Component,
  computed,
  type ElementRef,
  input,
  output,
  signal,
  viewChild,
} from "@angular/core";
import type { MasterAttributeFragment, Operator } from "../api/generated";
import type { Table } from "../grid/table";
import { OptionList } from "../ui/option-list";
import { TYPE_NAMES } from "../ui/words";
import { type Condition, operatorsFor, takesValue } from "./filters";

/** Asks for an attribute, and then for a test and a value that suit its type. */
@Component({
  selector: "cv-filter-form",
  imports: [OptionList],
  template: `
    @if (attribute(); as attribute) {
      <form class="stack" (submit)="$event.preventDefault(); submit(attribute)">
        <b class="clip">{{ attribute.name }}</b>
        <select #test class="input" aria-label="Test" (change)="choose(test.value)">
          @for (option of operators(); track option.operator) {
            <option [value]="option.operator">{{ option.words }}</option>
          }
        </select>
        @if (needsValue()) {
          <input
            #value
            class="input"
            aria-label="Value"
            autocomplete="off"
            list="filter-values"
            required
            [type]="attribute.type === 'DATE' ? 'date' : 'text'"
            [attr.pattern]="attribute.type === 'NUMERIC' ? NUMBER : null"
            [placeholder]="attribute.type === 'NUMERIC' ? 'A number, such as 1234.5' : 'Value'"
          />
          <datalist id="filter-values">
            @for (suggestion of suggestions(); track suggestion) {
              <option [value]="suggestion"></option>
            }
          </datalist>
        }
        <button class="button primary" type="submit">Add the filter</button>
      </form>
    } @else {
      <cv-option-list label="Attribute to filter by" [options]="options()" (picked)="attribute.set($event)" />
    }
  `,
  styles: `
    form {
      --gap: var(--s2);
      width: 280px;
      padding: var(--s3);
    }
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class FilterForm {
  readonly attributes = input.required<readonly MasterAttributeFragment[]>();
  /** The page in view, whose values are suggested. */
  readonly table = input<Table>();
  readonly added = output<Condition>();

  protected readonly NUMBER = String.raw`\s*-?(\d+|\d{1,3}(,\d{3})+)(\.\d+)?\s*`;
  protected readonly attribute = signal<MasterAttributeFragment | undefined>(undefined);
  private readonly operator = signal<Operator>("EQUALS");
  private readonly value = viewChild<ElementRef<HTMLInputElement>>("value");
  private readonly test = viewChild<ElementRef<HTMLSelectElement>>("test");

  protected readonly options = computed(() =>
    this.attributes().map((value) => ({ value, label: value.name, hint: TYPE_NAMES[value.type] })),
  );
  protected readonly operators = computed(() => operatorsFor(this.attribute()?.type ?? "STRING"));
  protected readonly needsValue = computed(() => takesValue(this.operator()));
  protected readonly suggestions = computed(() => {
    const { columns = [], rows = [] } = this.table() ?? {};
    if (this.attribute()?.type !== "ENUMERATION") return [];
    const position = columns.findIndex(({ name }) => name === this.attribute()?.name);
    return [...new Set(rows.flatMap(({ cells }) => cells[position]?.value ?? []))].sort();
  });

  constructor() {
    afterRenderEffect(() => {
      const value = this.value()?.nativeElement;
      // The value's box also comes back while the arrow keys go through the tests.
      if (document.activeElement !== this.test()?.nativeElement) value?.focus();
    });
  }

  protected choose(operator: string): void {
    this.operator.set(operator as Operator);
  }

  protected submit({ name, type }: MasterAttributeFragment): void {
    const typed = this.value()?.nativeElement.value ?? "";
    const value = type === "NUMERIC" ? typed.replace(/[,\s]/g, "") : typed;
    this.added.emit({ attribute: name, operator: this.operator(), values: this.needsValue() ? [value] : [] });
  }
}
