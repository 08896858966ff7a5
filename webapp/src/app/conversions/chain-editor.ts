import { Dialog } from "@angular/cdk/dialog";
import { ChangeDetectionStrategy, Component, inject, model } from "@angular/core";
import { ArrowUp, X } from "lucide";
import { Icon } from "../ui/icon";
import { moved } from "../ui/lists";
import { LiveValue } from "../ui/live-value";
import { OptionList } from "../ui/option-list";
import { CountPipe } from "../ui/pipes";
import { Popover } from "../ui/popover";
import { type Chain, type Conversion, KINDS, type LookupValues, type Setting } from "./conversion";
import { stepFault } from "./faults";
import { LookupEditor } from "./lookup-editor";

const ZONES = [...new Set(["UTC", ...Intl.supportedValuesOf("timeZone")])];

/** The conversions that a value goes through, in order. Its content stands beside the button that adds one. */
@Component({
  selector: "cv-chain-editor",
  imports: [CountPipe, Icon, LiveValue, OptionList, Popover],
  templateUrl: "./chain-editor.html",
  styleUrl: "./chain-editor.css",
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class ChainEditor {
  readonly chain = model.required<Chain>();

  protected readonly icons = { ArrowUp, X };
  protected readonly kinds = KINDS;
  protected readonly faultOf = stepFault;
  protected readonly entries = Object.entries<string>;
  protected readonly options = Object.entries(KINDS).map(([value, { label, example, group }]) => ({
    value,
    label,
    hint: example,
    group,
  }));
  protected readonly zones = ZONES.map((value) => ({ value, label: value }));
  private readonly dialog = inject(Dialog);

  protected add(kind: string): void {
    this.chain.update((chain) => [...chain, { kind, ...KINDS[kind]?.initial }]);
  }

  protected remove(position: number): void {
    this.chain.update((chain) => chain.toSpliced(position, 1));
  }

  protected raise(position: number): void {
    this.chain.update((chain) => moved(chain, position, -1));
  }

  protected set(position: number, key: Setting["key"], value: unknown): void {
    this.chain.update((chain) =>
      chain.map((step, at) => (at === position ? { ...step, [key]: value } : step)),
    );
  }

  protected type(position: number, { key, control }: Setting, text: string): void {
    this.set(position, key, text === "" ? undefined : control === "number" ? Number(text) : text);
  }

  protected sizeOf({ values }: Conversion): number {
    return Object.keys(values ?? {}).length;
  }

  protected editTable(position: number, { values }: Conversion): void {
    this.dialog
      .open<LookupValues>(LookupEditor, { data: values ?? {}, ariaLabel: "Map of values" })
      .closed.subscribe((edited) => edited && this.set(position, "values", edited));
  }
}
