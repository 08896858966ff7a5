import { Dialog } from "@angular/cdk/dialog";
import { ChangeDetectionStrategy, Component, computed, inject, input, output } from "@angular/core";
import { Ban, Combine, CornerDownRight, Equal, KeyRound, Plus, Undo2 } from "lucide";
import type { ColumnChanges, ColumnType, MappingInput } from "../api/generated";
import { ChainDialog, type ChainQuestion } from "../conversions/chain-dialog";
import { type Chain, chainNote, chainOf } from "../conversions/conversion";
import { Icon } from "../ui/icon";
import { CountPipe } from "../ui/pipes";
import { Popover } from "../ui/popover";
import { Prose } from "../ui/prose";
import { TypedText } from "../ui/typed-text";
import { TYPE_NAMES } from "../ui/words";
import { ColumnValues } from "./column-values";
import { Disagreements } from "./disagreements";
import { MappingPicker, type MasterAttribute } from "./mapping-picker";
import { AS_SUGGESTED, confirmed, type ReviewColumn } from "./review";
import { spellingsOf } from "./spellings";
import { MAPPING_NAMES } from "./wording";

/** One column's choices, with the evidence beside them. */
@Component({
  selector: "cv-column-row",
  imports: [ColumnValues, CountPipe, Disagreements, Icon, MappingPicker, Popover, Prose, TypedText],
  templateUrl: "./column-row.html",
  styleUrl: "./column-row.css",
  host: {
    role: "group",
    "[attr.aria-label]": "'Column ' + column().id",
    "[class.doubtful]": "column().mapping.doubt",
    "[class.broken]": "column().problems.length > 0",
    "[class.skipped]": "column().mapping.kind === 'SKIP'",
  },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class ColumnRow {
  readonly column = input.required<ReviewColumn>();
  readonly rowCount = input.required<number>();
  readonly attributes = input.required<readonly MasterAttribute[]>();
  readonly isKey = input.required<boolean>();
  readonly isOpen = input.required<boolean>();
  readonly isLocked = input.required<boolean>();
  readonly changed = output<Omit<ColumnChanges, "id">>();
  readonly keyToggled = output();
  readonly disagreementsToggled = output();

  protected readonly icons = { KeyRound, Undo2 };
  protected readonly kindIcons = {
    SAME: Equal,
    COMPOSITE: Combine,
    DETERMINED: CornerDownRight,
    NEW: Plus,
    SKIP: Ban,
  };
  protected readonly types = Object.entries(TYPE_NAMES);
  protected readonly asSuggested = AS_SUGGESTED;
  protected readonly origin = computed(
    () => `${this.column().id.replace(/^#(?=\d+$)/, "Column ")} in the file`,
  );
  protected readonly choice = computed(() => confirmed(this.column()));
  protected readonly kind = computed(() => MAPPING_NAMES[this.choice().kind]);
  protected readonly target = computed(() => this.choice().attributes?.join(" + ") ?? "");
  protected readonly spellings = computed(() => spellingsOf(this.column()));
  protected readonly isSpelled = computed(() => this.spellings()?.options.some(({ isChosen }) => isChosen));
  protected readonly disagreeing = computed(() => {
    const { mapping, isPending } = this.column();
    return isPending || !this.target() ? 0 : mapping.compared - mapping.agreeing;
  });

  protected readonly isConverted = computed(() => chainOf(this.column().mapping.conversions).length > 0);
  protected readonly chainNote = chainNote;
  private readonly dialog = inject(Dialog);

  /** Conversions that a person has given stay. Those that were proposed were for the proposed attribute. */
  protected remap(mapping: MappingInput | null): void {
    const conversions =
      this.column().isChosen && mapping?.kind !== "SKIP" ? this.choice().conversions : undefined;
    this.changed.emit({ mapping: mapping && { ...mapping, conversions } });
  }

  protected convert(): void {
    const { name, preview, mapping } = this.column();
    const data: ChainQuestion = {
      column: name,
      samples: preview?.samples ?? [],
      chain: chainOf(mapping.conversions),
    };
    this.dialog
      .open<Chain>(ChainDialog, { data, ariaLabel: `Convert ${name}` })
      .closed.subscribe((conversions) => {
        if (conversions) this.changed.emit({ mapping: { ...this.choice(), conversions } });
      });
  }

  protected retype(type: string): void {
    this.changed.emit({ type: type as ColumnType });
  }

  protected respell(label: string): void {
    const option = this.spellings()?.options.find((option) => option.label === label);
    if (option) this.changed.emit(option.change);
  }
}
