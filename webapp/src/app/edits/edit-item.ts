import { ChangeDetectionStrategy, Component, computed, inject, input, output, signal } from "@angular/core";
import { RouterLink } from "@angular/router";
import { ChevronDown, ChevronUp, Pin } from "lucide";
import { Access } from "../api/access";
import type { EditDecision, ListedEditFragment } from "../api/generated";
import { Icon } from "../ui/icon";
import { Prose } from "../ui/prose";
import { signed, STATES, STEPS, WAITING } from "./wording";

export interface Decision {
  readonly decision: EditDecision;
  readonly step?: number;
}

/** One edit: the correction, what became of it, its history, and what a person can decide. */
@Component({
  selector: "cv-edit-item",
  imports: [Icon, Prose, RouterLink],
  templateUrl: "./edit-item.html",
  styleUrl: "./edit-item.css",
  host: { role: "listitem", tabindex: "-1", "[class.open]": "isOpen()", "[attr.aria-busy]": "isBusy()" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class EditItem {
  readonly entity = input.required<string>();
  readonly edit = input.required<ListedEditFragment>();
  readonly isAlwaysOpen = input.required<boolean>();
  readonly isSelected = input.required<boolean>();
  readonly isBusy = input.required<boolean>();
  readonly selected = output<boolean>();
  readonly decided = output<Decision>();

  protected readonly icons = { ChevronDown, ChevronUp, Pin };
  protected readonly signed = signed;
  protected readonly steps = STEPS;
  protected readonly access = inject(Access);
  protected readonly isOpened = signal(false);
  protected readonly isOpen = computed(() => this.isAlwaysOpen() || this.isOpened());
  protected readonly isLocked = computed(() => this.isBusy() || !this.access.canWrite());
  protected readonly state = computed(() => STATES[this.edit().state]);
  protected readonly isWaiting = computed(() => WAITING.includes(this.edit().state));
  protected readonly name = computed(() => this.edit().description.replaceAll("`", ""));
  /** Whether its history has more than one correction to choose from. */
  protected readonly hasRivals = computed(() => {
    const { history, state } = this.edit();
    const steps = history.filter(({ kind }) => kind === "LEARNED" || kind === "DECIDED");
    return state === "INCONSISTENT" ? steps.length > 1 : new Set(steps.map(({ to }) => to)).size > 1;
  });
}
