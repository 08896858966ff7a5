import { Dialog } from "@angular/cdk/dialog";
import {
  ChangeDetectionStrategy,
  Component,
  computed,
  inject,
  input,
  linkedSignal,
  output,
} from "@angular/core";
import { X } from "lucide";
import type { BreakStatus, GroupInput, PairDecision } from "../api/generated";
import { Bar } from "../ui/bar";
import { Icon } from "../ui/icon";
import { MomentPipe } from "../ui/pipes";
import { Prose } from "../ui/prose";
import { Signer } from "../ui/signature";
import { share } from "./figures";
import { ageOf, decisionOn, type Item, itemId, linesOf, rowsOf, type SideName } from "./items";
import { type List, STATUSES } from "./lists";
import { PartnerDialog, type PartnerQuestion } from "./partner-dialog";
import { Session } from "./session";

/** An item's two rows side by side, and what a person can say of them. */
@Component({
  selector: "cv-item-panel",
  imports: [Bar, Icon, MomentPipe, Prose],
  templateUrl: "./item-panel.html",
  styleUrl: "./item-panel.css",
  host: { class: "card", role: "complementary", "aria-label": "The open item" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class ItemPanel {
  readonly item = input.required<Item>();
  readonly list = input.required<List>();
  readonly decided = output<PairDecision>();
  readonly closed = output();

  protected readonly X = X;
  protected readonly share = share;
  protected readonly sideNames = ["left", "right"] as const;
  protected readonly statuses = Object.entries(STATUSES) as [BreakStatus, string][];
  protected readonly session = inject(Session);
  protected readonly signer = inject(Signer);
  private readonly dialog = inject(Dialog);

  protected readonly rows = computed(() => rowsOf(this.item()));
  protected readonly isPair = computed(() => !!this.item().left && !!this.item().right);
  protected readonly isTracked = computed(
    () => this.list().isTracked ?? (this.list().id === "MATCHED" && this.item().differences.length > 0),
  );
  protected readonly age = computed(() => ageOf(this.item()));
  protected readonly heading = computed(() => {
    const { left, right, isSuggestion, differences } = this.item();
    if (!left || !right) return `${left ? "Left" : "Right"} row ${(left ?? right)?.number} has no partner`;
    if (!this.list().id) return "Undone pair";
    return isSuggestion ? "Suggested pair" : differences.length > 0 ? "Break" : "Pair";
  });
  protected readonly sections = computed(() => {
    const result = this.session.result();
    if (!result) return [];
    const { compared, others } = linesOf(this.item(), result, this.session.rules());
    return [compared, others].filter((lines) => lines.length > 0);
  });

  /** What is being typed stays when the list is read again, and goes when another item opens. */
  private readonly saved = computed(
    () => ({ id: itemId(this.item()), status: this.item().status, note: this.item().note ?? "" }),
    { equal: (a, b) => a.id === b.id && a.status === b.status && a.note === b.note },
  );
  protected readonly status = linkedSignal({ source: this.saved, computation: ({ status }) => status });
  protected readonly note = linkedSignal({ source: this.saved, computation: ({ note }) => note });
  protected readonly isChanged = computed(
    () => this.status() !== this.saved().status || this.note().trim() !== this.saved().note,
  );

  protected decide(verdict: "pair" | "unpair" | "forget"): void {
    this.decided.emit(decisionOn(this.item(), verdict));
  }

  protected remark(): void {
    const { left, right } = this.item();
    this.decided.emit({
      remark: { left: left?.id, right: right?.id, status: this.status(), note: this.note().trim() },
    });
  }

  protected find(side: SideName): void {
    const [row, sides] = [this.item()[side], this.session.result()];
    if (!row || !sides) return;
    const data: PartnerQuestion = { id: this.session.id(), side, row, sides };
    this.dialog
      .open<GroupInput>(PartnerDialog, { data, ariaLabel: "Find a partner" })
      .closed.subscribe((pair) => pair && this.decided.emit({ pair }));
  }
}
