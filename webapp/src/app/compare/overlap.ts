import { ChangeDetectionStrategy, Component, computed, input } from "@angular/core";
import { CountPipe, SharePipe } from "../ui/pipes";
import type { Names } from "./comparison";

/** Two datasets as bars that overlap by what they share. Unlike circles, lengths can be true to the counts. */
@Component({
  selector: "cv-overlap",
  imports: [CountPipe, SharePipe],
  template: `
    <h2>
      {{ both() | count: noun() }} in both
      <span class="quiet">{{ both() | share: total() }} of {{ total() | count }} in either</span>
    </h2>
    <div class="picture" aria-hidden="true" [style.grid-template-columns]="tracks()">
      <span class="label clip">{{ names()[0] }} · {{ first() + both() | count }}</span>
      <i class="span upper"></i>
      <i class="first"></i><i class="equal"></i><i class="differing"></i><i class="second"></i>
      <i class="span lower"></i>
      <span class="label end clip">{{ names()[1] }} · {{ second() + both() | count }}</span>
    </div>
    <dl class="figures">
      @for (part of parts(); track part.style) {
        <div>
          <dt><i [class]="part.style"></i> {{ part.label }}</dt>
          <dd>{{ part.size | count }}</dd>
        </div>
      }
    </dl>
  `,
  styles: `
    :host {
      --gap: var(--s3);
    }
    h2 span {
      margin-left: var(--s2);
      font-size: 13px;
      font-weight: 400;
    }
    .picture {
      display: grid;
      grid-template-rows: auto 6px 24px 6px auto;
      row-gap: 3px;
      color: var(--quiet);
      font-size: var(--small);
    }
    .label {
      grid-column: 1 / -1;
      contain: inline-size;
    }
    .end {
      grid-row: 5;
      text-align: right;
    }
    .picture > i:not(.span) {
      grid-row: 3;
    }
    .span {
      border: 1px solid var(--quiet);
    }
    .upper {
      grid-area: 2 / 1 / 3 / 4;
      border-bottom: 0;
    }
    .lower {
      grid-area: 4 / 2 / 5 / 5;
      border-top: 0;
    }
    .first {
      background: var(--accent-mid);
    }
    .equal {
      background: var(--accent);
    }
    .differing {
      background: var(--warn-edge);
    }
    .second {
      background: var(--edge);
    }
    dl {
      justify-content: space-between;
      column-gap: var(--s3);
    }
    dt i {
      display: inline-block;
      width: 8px;
      height: 8px;
      margin-right: 2px;
      border-radius: 2px;
    }
  `,
  host: { class: "stack", role: "group", "[attr.aria-label]": "'Overlap of ' + noun() + 's'" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class Overlap {
  readonly noun = input.required<string>();
  readonly names = input.required<Names>();
  readonly first = input.required<number>();
  readonly both = input.required<number>();
  /** How many of those in both differ. */
  readonly differing = input.required<number>();
  readonly second = input.required<number>();

  protected readonly total = computed(() => this.first() + this.both() + this.second());
  protected readonly parts = computed(() => [
    { style: "first", label: "Only in the first", size: this.first() },
    { style: "equal", label: "In both, equal", size: this.both() - this.differing() },
    { style: "differing", label: "In both, differing", size: this.differing() },
    { style: "second", label: "Only in the second", size: this.second() },
  ]);
  /** One row in a million still gets a sliver. */
  protected readonly tracks = computed(() =>
    this.parts()
      .map(({ size }) => (size === 0 ? "0" : `minmax(3px, ${size}fr)`))
      .join(" "),
  );
}
