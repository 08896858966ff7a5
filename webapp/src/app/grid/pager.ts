import { ChangeDetectionStrategy, Component, computed, ElementRef, inject, input } from "@angular/core";
import { ChevronLeft, ChevronRight } from "lucide";
import { count, number } from "../ui/format";
import { Icon } from "../ui/icon";
import { CountPipe } from "../ui/pipes";
import type { GridView } from "./grid-view";

@Component({
  selector: "cv-pager",
  imports: [CountPipe, Icon],
  template: `
    <span class="grow" role="status">{{ range() }}</span>
    @if (total() > (view().sizes[0] ?? 0)) {
      <select #size class="input" aria-label="Page size" (change)="view().setSize(+size.value)">
        @for (option of view().sizes; track option) {
          <option [value]="option" [selected]="option === view().size()">{{ option }} a page</option>
        }
      </select>
    }
    @if (pages() > 1 || page() > 1) {
      <button
        class="button plain square"
        type="button"
        aria-label="Previous page"
        [disabled]="page() <= 1"
        (click)="go(page() - 1)"
      >
        <cv-icon [icon]="ChevronLeft" />
      </button>
      <input
        #typed
        class="input"
        inputmode="numeric"
        aria-label="Page"
        [value]="page()"
        (change)="typed.value = '' + go(+typed.value.replaceAll(',', ''))"
      />
      of {{ pages() | count }}
      <button
        class="button plain square"
        type="button"
        aria-label="Next page"
        [disabled]="page() >= pages()"
        (click)="go(page() + 1)"
      >
        <cv-icon [icon]="ChevronRight" />
      </button>
    }
  `,
  styles: `
    :host {
      --control: 28px;
      display: flex;
      align-items: center;
      gap: var(--s2);
      min-height: 44px;
      padding: 0 var(--s3) 0 var(--s4);
      border-top: 1px solid var(--rule);
      color: var(--quiet);
      font-variant-numeric: tabular-nums;
    }
    input {
      width: 64px;
      padding: 0;
      color: var(--ink);
      text-align: center;
    }
    @container (width < 600px) {
      select {
        display: none;
      }
    }
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class Pager {
  readonly view = input.required<GridView>();
  readonly total = input.required<number>();
  readonly noun = input("row");
  /** Where it is not the noun with an s. */
  readonly plural = input<string>();

  private readonly host = inject<ElementRef<HTMLElement>>(ElementRef).nativeElement;
  protected readonly ChevronLeft = ChevronLeft;
  protected readonly ChevronRight = ChevronRight;
  protected readonly page = computed(() => this.view().page());
  protected readonly pages = computed(() => Math.max(Math.ceil(this.total() / this.view().size()), 1));
  protected readonly range = computed(() => {
    const { first, offset } = this.view().window();
    const all = count(this.total(), this.noun(), this.plural());
    if (this.pages() === 1 || offset >= this.total()) return all;
    return `${number(offset + 1)}–${number(Math.min(offset + first, this.total()))} of ${all}`;
  });

  protected go(wanted: number): number {
    const page = Math.min(Math.max(Math.trunc(wanted) || 1, 1), this.pages());
    this.view().setPage(page);
    // A long list's new page is read from its top. The room above it is for any header that sticks.
    const top = this.host.closest(".card")?.getBoundingClientRect().top ?? 0;
    if (top < 0) scrollBy(0, top - innerHeight / 4);
    return page;
  }
}
