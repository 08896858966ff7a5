import { ChangeDetectionStrategy, Component, computed, input, signal } from "@angular/core";
import type { DifferenceFragment } from "../api/generated";
import { CountPipe } from "../ui/pipes";
import { columnChanges, OVERLAPS, rowsInWords } from "./wording";

const NAMES_SHOWN = 6;

/** How one version differs from another: the overlap, the counts of rows, and what became of the columns. */
@Component({
  selector: "cv-difference",
  imports: [CountPipe],
  template: `
    <p>
      <span class="badge" [class.accent]="delta().overlap !== 'IDENTICAL'">{{
        overlaps[delta().overlap]
      }}</span>
      {{ rows() }}
    </p>
    @for (change of columns(); track change.label) {
      @let shown = showsAll() ? change.items : change.items.slice(0, most);
      <small>
        <span class="quiet">{{ change.label }}</span> {{ shown.join(", ") }}
        @if (change.items.length - shown.length; as more) {
          <button class="link" type="button" (click)="showsAll.set(true)">and {{ more | count }} more</button>
        }
      </small>
    }
  `,
  styles: `
    :host {
      display: grid;
      align-content: start;
      gap: 2px;
      overflow-wrap: anywhere;
    }
    .badge {
      margin-right: var(--s1);
    }
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class Difference {
  readonly delta = input.required<DifferenceFragment>();

  protected readonly overlaps = OVERLAPS;
  protected readonly most = NAMES_SHOWN;
  protected readonly showsAll = signal(false);
  protected readonly rows = computed(() => rowsInWords(this.delta()));
  protected readonly columns = computed(() => columnChanges(this.delta()));
}
