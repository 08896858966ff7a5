import { Dialog } from "@angular/cdk/dialog";
import { ChangeDetectionStrategy, Component, computed, inject, signal } from "@angular/core";
import { RouterLink } from "@angular/router";
import { Info, TriangleAlert } from "lucide";
import { type ScoredSideFragment, SetBaselineKeyDocument } from "../api/generated";
import { nameOf } from "../ui/column-choice";
import { Icon } from "../ui/icon";
import { CountPipe } from "../ui/pipes";
import { Prose } from "../ui/prose";
import { amount, oddsInWords, share } from "./figures";
import { type Key, KeyDialog } from "./key-dialog";
import { type Score, ScoreLines } from "./score-lines";
import { Session } from "./session";
import { SideCard } from "./side-card";
import { ReconcileWork } from "./work";

/** Of more than this, those that differ most are shown. */
const MOST_FIELDS = 12;

const scoreOf = (label: string, side: ScoredSideFragment): Score => ({
  label,
  matched: side.matchedCount,
  rows: side.rowCount,
  amounts: side.totals,
});

/** The two sides, the baseline, the result beside it, and how that came about. */
@Component({
  selector: "cv-overview-page",
  imports: [CountPipe, Icon, Prose, RouterLink, ScoreLines, SideCard],
  templateUrl: "./overview-page.html",
  styleUrl: "./overview-page.css",
  host: {
    class: "stack",
    // A file that misses its side must not take the page's place.
    "(document:dragover)": "$event.preventDefault()",
    "(document:drop)": "$event.preventDefault()",
  },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class OverviewPage {
  protected readonly icons = { Info, TriangleAlert };
  protected readonly write = { amount, share };
  protected readonly session = inject(Session);
  private readonly work = inject(ReconcileWork);
  private readonly dialog = inject(Dialog);

  protected readonly isWhole = computed(() => !!this.session.shown()?.left && !!this.session.shown()?.right);
  protected readonly baseline = computed(() => {
    const { baseline, left, right } = this.session.shown() ?? {};
    if (!baseline || !left || !right) return undefined;
    const matched = baseline.pairCount;
    return {
      ...baseline,
      scores: [
        { label: "Left", matched, rows: left.rowCount, amounts: baseline.leftAmounts },
        { label: "Right", matched, rows: right.rowCount, amounts: baseline.rightAmounts },
      ],
      key: baseline.leftKey
        .map((id, at) => [nameOf(left.columns, id), nameOf(right.columns, baseline.rightKey[at] ?? "")])
        .map(([left, right]) => (left === right ? `\`${left}\`` : `\`${left}\` = \`${right}\``))
        .join(", "),
      chance: oddsInWords(baseline.odds),
    };
  });
  protected readonly scores = computed(() => {
    const result = this.session.result();
    return result ? [scoreOf("Left", result.left), scoreOf("Right", result.right)] : [];
  });
  protected readonly showsAll = signal(false);
  protected readonly fields = computed(() => {
    const fields = this.session.result()?.fields ?? [];
    if (fields.length <= MOST_FIELDS) return fields;
    return fields
      .toSorted((a, b) => b.differingCount - a.differingCount)
      .slice(0, this.showsAll() ? undefined : MOST_FIELDS);
  });
  protected readonly totals = computed(() => {
    const result = this.session.result();
    return Object.entries(result ? { Left: result.left, Right: result.right } : {}).flatMap(([label, side]) =>
      side.totals.map((total) => ({ ...total, label, column: nameOf(side.columns, side.amount ?? "") })),
    );
  });

  protected chooseKey(): void {
    const { baseline, left, right } = this.session.shown() ?? {};
    const data = { baseline, left: left?.columns, right: right?.columns };
    this.dialog.open<Key>(KeyDialog, { data, ariaLabel: "The baseline's key" }).closed.subscribe((key) => {
      if (key) void this.work.run("Estimate", SetBaselineKeyDocument, { id: this.session.id(), ...key });
    });
  }
}
