import { ChangeDetectionStrategy, Component, input, signal } from "@angular/core";
import { Bar } from "../ui/bar";
import { CountPipe } from "../ui/pipes";
import { share } from "./figures";

export interface Score {
  readonly label: string;
  readonly matched: number;
  readonly rows: number;
  readonly amounts: readonly { currency: string; share: number }[];
}

/** As many as fit on a line or two. The others show on request. */
const MOST_CURRENCIES = 4;

/** Each side's share by count and by amount, laid out alike for the baseline and the result. */
@Component({
  selector: "cv-score-lines",
  imports: [Bar, CountPipe],
  template: `
    @for (score of scores(); track score.label) {
      @let fraction = score.matched / (score.rows || 1);
      <div role="group" [aria-label]="score.label">
        <p>
          <b class="figure">{{ write(fraction) }}</b>&ngsp;<span class="quiet"
            >of {{ score.rows | count: score.label.toLowerCase() + " row" }}</span
          >
        </p>
        <cv-bar [fraction]="fraction" />
        @if (score.amounts.length > 0) {
          <small class="quiet">
            By amount:
            @for (amount of score.amounts.slice(0, shown()); track amount.currency) {
              <span class="amount"
                >{{ amount.currency }} <b>{{ write(amount.share) }}</b></span
              >&ngsp;
            }
            @if (score.amounts.length > shown()) {
              <button class="link" type="button" (click)="shown.set(score.amounts.length)">
                and {{ score.amounts.length - shown() | count }} more
              </button>
            }
          </small>
        }
      </div>
    }
  `,
  styles: `
    :host {
      display: grid;
      grid-template-columns: repeat(2, minmax(0, 1fr));
      gap: var(--s5);
      font-variant-numeric: tabular-nums;
    }
    .figure {
      font-size: 26px;
      letter-spacing: -0.02em;
    }
    cv-bar {
      margin-bottom: var(--s2);
    }
    :host(.floor) cv-bar {
      --accent: var(--accent-mid);
    }
    .amount {
      margin-right: var(--s1);
      white-space: nowrap;
    }
    .amount b {
      color: var(--ink);
    }
  `,
  host: { "[class.floor]": "isFloor()" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class ScoreLines {
  readonly scores = input.required<readonly Score[]>();
  readonly isFloor = input(false);

  protected readonly shown = signal(MOST_CURRENCIES);

  protected readonly write = share;
}
