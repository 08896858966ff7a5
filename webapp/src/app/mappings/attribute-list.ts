import { CdkMenu, CdkMenuItem, CdkMenuTrigger } from "@angular/cdk/menu";
import { ChangeDetectionStrategy, Component, computed, inject, input, signal } from "@angular/core";
import { RouterLink } from "@angular/router";
import { Ellipsis, KeyRound, Plus, X } from "lucide";
import { chainNote, chainWords } from "../conversions/conversion";
import { Icon } from "../ui/icon";
import { OptionList } from "../ui/option-list";
import { CountPipe, SharePipe } from "../ui/pipes";
import { Popover } from "../ui/popover";
import { Prose } from "../ui/prose";
import { TYPE_NAMES } from "../ui/words";
import { MappingChanges } from "./changes";
import { type Attribute, columnOptions, isOf, kindInWords, type Model, RULES } from "./model";

/** An attribute with more columns than this shows only its first few, and those with conflicts first. */
const LONG = 8;
const FIRST_SHOWN = 3;
const MORE_SHOWN = 50;

/** Attributes with their mapped columns, and the controls that change them. */
@Component({
  selector: "cv-attribute-list",
  imports: [
    CdkMenu,
    CdkMenuItem,
    CdkMenuTrigger,
    CountPipe,
    Icon,
    OptionList,
    Popover,
    Prose,
    RouterLink,
    SharePipe,
  ],
  templateUrl: "./attribute-list.html",
  styleUrl: "./attribute-list.css",
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class AttributeList {
  readonly entity = input.required<string>();
  readonly model = input.required<Model>();
  readonly attributes = input.required<readonly Attribute[]>();
  readonly recordCount = input.required<number>();
  /** The id of the one dataset whose columns are listed, or "" for all. */
  readonly dataset = input.required<string>();

  protected readonly chainWords = chainWords;
  protected readonly chainNote = chainNote;
  protected readonly icons = { Ellipsis, KeyRound, Plus, X };
  protected readonly types = TYPE_NAMES;
  protected readonly rules = RULES;
  protected readonly changes = inject(MappingChanges);

  protected readonly rows = computed(() =>
    this.attributes().map((attribute) => {
      const all = attribute.mapped.filter(({ column }) => isOf(column, this.dataset()));
      const most = this.opened().get(attribute.id) ?? FIRST_SHOWN;
      const shown =
        all.length > LONG ? all.toSorted((a, b) => b.conflictCount - a.conflictCount).slice(0, most) : all;
      const lines = shown.map((mapped) => ({ ...mapped, kind: kindInWords(mapped) }));
      return { attribute, lines, total: all.length };
    }),
  );
  /** How many columns are shown of the attributes for which more were asked. */
  private readonly opened = signal<ReadonlyMap<string, number>>(new Map());

  /** Options are ranked only for the attribute whose list is open. */
  protected readonly adding = signal("");
  protected readonly options = computed(() => {
    const { attributes, columns } = this.model();
    const attribute = attributes.find(({ id }) => id === this.adding());
    const offered = columns.filter((column) => isOf(column, this.dataset()));
    return attribute ? columnOptions(attribute, offered) : [];
  });

  protected showMore(attribute: string, shown: number): void {
    this.opened.update((opened) => new Map(opened).set(attribute, shown + MORE_SHOWN));
  }
}
