import {
  afterRenderEffect,
  ChangeDetectionStrategy,
  Component,
  computed,
  input,
  linkedSignal,
  output,
  signal,
} from "@angular/core";
import { Check } from "lucide";
import { Icon } from "./icon";
import { CountPipe } from "./pipes";
import { contains } from "./text";

export interface Option<Value> {
  readonly value: Value;
  readonly label: string;
  /** Quiet text after the label. */
  readonly hint?: string;
  /** A heading, shown wherever it differs from the option before. */
  readonly group?: string;
  readonly isChosen?: boolean;
}

/** A longer list is narrowed by typing, which is quicker than scrolling. */
const MOST_SHOWN = 200;
let lists = 0;

/** A list to pick from, for a popover. Typing narrows it, the arrow keys move, and Enter picks. */
@Component({
  selector: "cv-option-list",
  imports: [CountPipe, Icon],
  templateUrl: "./option-list.html",
  styleUrl: "./option-list.css",
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class OptionList<Value> {
  readonly label = input.required<string>();
  readonly options = input.required<readonly Option<Value>[]>();
  readonly isMultiple = input(false);
  /** Whether its options have yet to arrive. */
  readonly isLoading = input(false);
  readonly picked = output<Value>();

  protected readonly Check = Check;
  protected readonly id = `options-${lists++}`;
  protected readonly search = signal("");
  protected readonly found = computed(() =>
    this.options().filter(({ label, hint }) => contains(`${label} ${hint ?? ""}`, this.search())),
  );
  protected readonly shown = computed(() => this.found().slice(0, MOST_SHOWN));
  protected readonly active = linkedSignal({ source: this.search, computation: () => 0 });

  constructor() {
    afterRenderEffect(() => {
      document.getElementById(`${this.id}-${this.active()}`)?.scrollIntoView({ block: "nearest" });
    });
  }

  protected move(event: Event, by: number): void {
    event.preventDefault();
    this.active.update((active) => Math.max(0, Math.min(active + by, this.shown().length - 1)));
  }

  protected pick(event: Event, position: number): void {
    // The focus stays in the search box, and no form is submitted.
    event.preventDefault();
    const option = this.shown()[position];
    this.active.set(position);
    if (option) this.picked.emit(option.value);
  }
}
