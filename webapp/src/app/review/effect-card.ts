import { ChangeDetectionStrategy, Component, computed, inject, input } from "@angular/core";
import { number } from "../ui/format";
import { CountPipe } from "../ui/pipes";
import { Prose } from "../ui/prose";
import { DraftSession } from "./draft-session";
import type { Review } from "./review";

/** About two lines of the card. */
const CHARACTERS_SHOWN = 70;

const change = (before: number, after: number): string =>
  before === after ? number(after) : `${number(before)} → ${number(after)}`;

function some(names: readonly string[]): string {
  let shown = 1;
  while (shown < names.length && names.slice(0, shown + 1).join(", ").length <= CHARACTERS_SHOWN) shown++;
  const more = names.length - shown;
  return names.slice(0, shown).join(", ") + (more > 0 ? ` and ${number(more)} more` : "");
}

@Component({
  selector: "cv-effect-card",
  imports: [CountPipe, Prose],
  template: `
    @let effect = review().effect;
    <header><h3>After saving</h3></header>
    <dl>
      <dt>Records</dt>
      <dd>{{ records() }}</dd>
      @if (review().proposal.join) {
        <dt>Rows that find a record</dt>
        <dd>{{ effect.rowsMatched | count }} of {{ review().proposal.rowCount | count }}</dd>
      }
      @if (review().proposal.detailCount; as details) {
        <dt>Rows kept as details</dt>
        <dd>{{ details | count }}</dd>
      }
      <dt>Conflicts</dt>
      <dd>{{ conflicts() }}</dd>
    </dl>
    <p class="quiet">
      <cv-prose [text]="effect.grain" />.
      @if (effect.attributesAdded.length; as added) {
        {{ added | count: "new attribute" }}: {{ some(effect.attributesAdded) }}.
      }
    </p>
    @if (effect.attributesRemoved.length; as removed) {
      <p class="notice warn">
        Removes {{ removed | count: "attribute" }}: {{ some(effect.attributesRemoved) }}.
      </p>
    }
  `,
  styleUrl: "./card.css",
  styles: `
    dl {
      display: grid;
      grid-template-columns: 1fr auto;
      gap: var(--s1) var(--s2);
    }
    dt {
      color: var(--quiet);
    }
    dd {
      font-variant-numeric: tabular-nums;
      font-weight: 600;
      text-align: right;
    }
    :host([aria-busy="true"]) dd {
      color: var(--quiet);
    }
    p {
      overflow-wrap: anywhere;
    }
  `,
  host: {
    class: "card stack",
    role: "group",
    "aria-label": "After saving",
    "[attr.aria-busy]": "session.isUpdating()",
  },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class EffectCard {
  readonly review = input.required<Review>();

  protected readonly session = inject(DraftSession);
  protected readonly some = some;
  protected readonly records = computed(() =>
    change(this.review().effect.recordsBefore, this.review().effect.recordsAfter),
  );
  protected readonly conflicts = computed(() =>
    change(this.review().effect.conflictsBefore, this.review().effect.conflictsAfter),
  );
}
