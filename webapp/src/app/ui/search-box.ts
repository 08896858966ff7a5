import { ChangeDetectionStrategy, Component, effect, type ElementRef, input, viewChild } from "@angular/core";
import { outputFromObservable } from "@angular/core/rxjs-interop";
import { Search } from "lucide";
import { debounceTime, Subject } from "rxjs";
import { Icon } from "./icon";

/** Short enough to feel immediate, and long enough to skip most keys of a word. */
const PAUSE_MILLISECONDS = 120;

@Component({
  selector: "cv-search-box",
  imports: [Icon],
  template: `
    <cv-icon class="quiet" [icon]="Search" />
    <input
      #box
      class="input"
      type="search"
      autocomplete="off"
      spellcheck="false"
      [aria-label]="label()"
      [placeholder]="label()"
      (input)="type(box.value)"
    />
  `,
  styles: `
    :host {
      position: relative;
      flex: 0 1 280px;
      min-width: 160px;
    }
    cv-icon {
      position: absolute;
      inset: 8px auto auto 10px;
    }
    input {
      width: 100%;
      padding-left: 32px;
    }
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class SearchBox {
  private readonly typed = new Subject<string>();

  readonly label = input.required<string>();
  readonly value = input("");
  readonly searched = outputFromObservable(this.typed.pipe(debounceTime(PAUSE_MILLISECONDS)));

  protected readonly Search = Search;
  private readonly box = viewChild.required<ElementRef<HTMLInputElement>>("box");
  private typedAt = -Infinity;

  constructor() {
    effect(() => {
      const value = this.value();
      const box = this.box().nativeElement;
      // A search comes back through the address a moment later, and must not undo the keys typed since.
      const isEcho = performance.now() - this.typedAt < 2 * PAUSE_MILLISECONDS;
      if (!isEcho && box.value.trim() !== value) box.value = value;
    });
  }

  protected type(text: string): void {
    this.typedAt = performance.now();
    this.typed.next(text.trim());
  }
}
