import { Dialog } from "@angular/cdk/dialog";
import { ChangeDetectionStrategy, Component, computed, inject, input, linkedSignal } from "@angular/core";
import type { JoinInput, Shape } from "../api/generated";
import { SHAPE_NAMES } from "../datasets/shapes";
import { passWords, rulesOf } from "../match-rules/rules";
import { count } from "../ui/format";
import { type Option, OptionList } from "../ui/option-list";
import { Popover } from "../ui/popover";
import { Prose } from "../ui/prose";
import { DraftSession } from "./draft-session";
import { JoinDialog } from "./join-dialog";
import type { MasterAttribute } from "./mapping-picker";
import { isSameSet, type JoinSides, namesOf, type Review } from "./review";

const BY_RULES = "By rules, with no shared key";
const NO_JOIN = "No join: append the rows";

@Component({
  selector: "cv-join-card",
  imports: [OptionList, Popover, Prose],
  template: `
    <header>
      <h3>Join to the master</h3>
      @if (
        attributes().length > 0 && (review().chosen.join || review().chosen.shape) && !session.isLocked()
      ) {
        <button class="link" type="button" (click)="session.edit({ join: null, shape: null })">
          Use the suggestion
        </button>
      }
    </header>
    @if (attributes().length === 0) {
      <p class="quiet">
        There is nothing to join. This is the first dataset, so it decides what a record is, and later files
        join to it.
      </p>
    } @else {
      <button
        class="input"
        type="button"
        [aria-label]="'Join: ' + label()"
        [title]="label()"
        [disabled]="session.isLocked()"
        [cvPopover]="list"
      >
        {{ label() }}
      </button>
      @let choices = options();
      <ng-template #list let-popover="dialogRef">
        <cv-option-list
          class="popover"
          label="Joins"
          [options]="choices"
          (picked)="popover.close(); choose($event)"
        />
      </ng-template>
      @if (review().join; as join) {
        <select
          #shape
          class="input"
          aria-label="Shape"
          [disabled]="session.isLocked()"
          (change)="reshape(shape.value)"
        >
          @for (option of shapes; track option[0]) {
            <option [value]="option[0]" [selected]="option[0] === review().shape">{{ option[1] }}</option>
          }
        </select>
        @if (review().isJoinExact) {
          <p class="quiet">Keys must match exactly.</p>
        }
        @for (pass of passes(); track $index) {
          <ul [aria-label]="'Pass ' + ($index + 1)">
            @if (!$first) {
              <li class="then quiet">Then, for the rows that are left:</li>
            }
            @for (line of pass; track $index) {
              <li><cv-prose [text]="line" /></li>
            }
          </ul>
        }
        @if (join === review().proposal.join) {
          <p class="quiet"><cv-prose [text]="reason()" /></p>
        }
      } @else {
        <p class="quiet">Its rows become records of their own.</p>
      }
      @if (review().proposal.supersedes; as earlier) {
        <p class="quiet">
          It is a later export of <b>{{ earlier }}</b>, so its values win.
        </p>
      }
    }
  `,
  styleUrl: "./card.css",
  styles: `
    ul {
      margin: 0;
      padding-left: var(--s4);
    }
    .then {
      margin-left: calc(-1 * var(--s4));
      list-style: none;
    }
  `,
  host: { class: "card stack", role: "group", "aria-label": "Join" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class JoinCard {
  readonly review = input.required<Review>();
  readonly attributes = input.required<readonly MasterAttribute[]>();

  protected readonly session = inject(DraftSession);
  protected readonly shapes = Object.entries(SHAPE_NAMES);
  private readonly dialog = inject(Dialog);

  protected readonly label = computed(() => {
    const { join } = this.review();
    return join ? this.describe(join) : NO_JOIN;
  });
  protected readonly passes = computed(() => {
    const rules = this.review().join?.rules;
    return rules ? rulesOf(rules).passes.map(passWords) : [];
  });
  /** The server's reason ends with the first pass's conditions, which are listed above it. */
  protected readonly reason = computed(() => {
    const { reason = "", rules } = this.review().proposal.join ?? {};
    return rules ? reason.replace(/ In them, .*/s, "") : reason;
  });
  /** The rules stay on offer after a person has tried another join. Null goes back to suggested ones. */
  private readonly byRules = linkedSignal<Review, JoinInput | null | undefined>({
    source: this.review,
    computation: ({ join, chosen }, before) => {
      if (!join?.rules) return before?.value;
      return chosen.join ? { rules: join.rules } : null;
    },
  });
  protected readonly options = computed((): Option<JoinInput | null | "custom">[] => {
    const { join, proposal } = this.review();
    const byRules = this.byRules();
    return [
      ...(byRules !== undefined ? [{ value: byRules, label: BY_RULES, isChosen: !!join?.rules }] : []),
      ...proposal.joinCandidates.map((candidate) => ({
        value: { columns: candidate.columnIds, attributes: candidate.attributes },
        label: this.describe(candidate),
        hint: `${count(candidate.matchedKeys, "key")} in both`,
        isChosen:
          !!join &&
          !join.rules &&
          isSameSet(join.columnIds, candidate.columnIds) &&
          isSameSet(join.attributes, candidate.attributes),
      })),
      { value: { columns: [], attributes: [] }, label: NO_JOIN, isChosen: !join },
      { value: "custom", label: "Join on other columns…" },
    ];
  });

  protected choose(choice: JoinInput | null | "custom"): void {
    if (choice !== "custom") return this.session.edit({ join: choice });
    const data = { review: this.review(), attributes: this.attributes() };
    this.dialog
      .open<JoinInput>(JoinDialog, { data, ariaLabel: "Join on other columns" })
      .closed.subscribe((join) => join && this.session.edit({ join }));
  }

  protected reshape(shape: string): void {
    this.session.edit({ shape: shape as Shape });
  }

  private describe({ columnIds, attributes, rules }: JoinSides): string {
    if (rules) return BY_RULES;
    return `${namesOf(this.review(), columnIds)} → ${attributes.join(" + ")}`;
  }
}
