import { ChangeDetectionStrategy, Component, computed, input, linkedSignal, output } from "@angular/core";
import { Ban, Plus, Replace, Undo2 } from "lucide";
import type { ColumnType, MappingInput, MappingKind } from "../api/generated";
import { Icon } from "../ui/icon";
import { type Option, OptionList } from "../ui/option-list";
import { TYPE_NAMES } from "../ui/words";
import { type ReviewColumn, toggled } from "./review";
import { MAPPING_NAMES } from "./wording";

export interface MasterAttribute {
  readonly name: string;
  readonly type: ColumnType;
}

const KINDS: readonly MappingKind[] = ["SAME", "COMPOSITE", "DETERMINED"];

/** What can become of a column. It gives null for the suggestion. */
@Component({
  selector: "cv-mapping-picker",
  imports: [Icon, OptionList],
  template: `
    @if (attributes().length > 0) {
      <div class="segments" role="group" aria-label="Kind of mapping">
        @for (option of kinds; track option) {
          <button type="button" [attr.aria-pressed]="option === kind()" (click)="kind.set(option)">
            {{ names[option] }}
          </button>
        }
      </div>
      <cv-option-list
        label="Attributes"
        [options]="options()"
        [isMultiple]="kind() === 'COMPOSITE'"
        (picked)="pick($event)"
      />
      @if (kind() === "COMPOSITE") {
        <div class="sections row">
          <span class="grow quiet">{{
            sections().join(" + ") || "Pick an attribute for each section, in order."
          }}</span>
          <button
            class="button primary small"
            type="button"
            [disabled]="sections().length < 2"
            (click)="picked.emit({ kind: 'COMPOSITE', attributes: sections() })"
          >
            Apply
          </button>
        </div>
      }
    }
    <div class="menu">
      <button type="button" (click)="picked.emit({ kind: 'NEW' })">
        <cv-icon [icon]="icons.Plus" /> Add as new
      </button>
      <button type="button" (click)="picked.emit({ kind: 'SKIP' })">
        <cv-icon [icon]="icons.Ban" /> Skip
      </button>
      @if (column().mapping.kind !== "SKIP") {
        <button type="button" (click)="converting.emit()">
          <cv-icon [icon]="icons.Replace" /> Convert or map its values…
        </button>
      }
      @if (column().isChosen) {
        <button type="button" (click)="picked.emit(null)">
          <cv-icon [icon]="icons.Undo2" /> Use the suggestion
        </button>
      }
    </div>
  `,
  styles: `
    :host {
      display: flex;
      flex-direction: column;
    }
    .segments {
      align-self: stretch;
      margin: var(--s2) var(--s2) 0;
    }
    .segments button {
      flex: auto;
      justify-content: center;
      padding: 0 var(--s2);
    }
    .sections {
      width: min(340px, 90vw);
      padding: var(--s2) var(--s3);
      border-top: 1px solid var(--rule);
      overflow-wrap: anywhere;
    }
    .menu {
      margin: 0;
      border: 0;
      border-radius: 0;
      box-shadow: none;
    }
    .menu:not(:first-child) {
      border-top: 1px solid var(--rule);
    }
  `,
  host: { class: "popover" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class MappingPicker {
  readonly column = input.required<ReviewColumn>();
  readonly attributes = input.required<readonly MasterAttribute[]>();
  readonly picked = output<MappingInput | null>();
  readonly converting = output();

  protected readonly icons = { Ban, Plus, Replace, Undo2 };
  protected readonly kinds = KINDS;
  protected readonly names = MAPPING_NAMES;
  /** An analysis that ends while this is open must not undo what is half picked. */
  private readonly mapping = computed(() => this.column().mapping, { equal: () => true });
  protected readonly kind = linkedSignal(() =>
    KINDS.includes(this.mapping().kind) ? this.mapping().kind : "SAME",
  );
  protected readonly sections = linkedSignal(() =>
    this.mapping().kind === this.kind() ? this.mapping().attributes : [],
  );
  protected readonly options = computed((): Option<string>[] => {
    const types = new Map(this.attributes().map(({ name, type }) => [name, TYPE_NAMES[type]]));
    const { kind, attributes } = this.mapping();
    const current = KINDS.includes(kind) ? attributes : [];
    const likely = new Set([...current, ...this.column().potentialMatches].filter((name) => types.has(name)));
    return [...new Set([...likely, ...types.keys()])].map((name) => ({
      value: name,
      label: name,
      hint: types.get(name),
      group: likely.has(name) ? "Likely" : likely.size > 0 ? "Other attributes" : undefined,
      isChosen: this.sections().includes(name),
    }));
  });

  protected pick(attribute: string): void {
    if (this.kind() === "COMPOSITE") this.sections.update((sections) => toggled(sections, attribute));
    else this.picked.emit({ kind: this.kind(), attributes: [attribute] });
  }
}
