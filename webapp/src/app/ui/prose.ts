import { ChangeDetectionStrategy, Component, computed, input } from "@angular/core";
import { inPageWords } from "./page-words";
import { names } from "./text";

/** A sentence from the server, with its `names` set off. */
@Component({
  selector: "cv-prose",
  template: `@for (part of parts(); track $index) {
    <span [class.name]="part.isMarked">{{ part.text }}</span>
  }`,
  styles: `
    :host {
      overflow-wrap: anywhere;
    }
    .name {
      font-weight: 600;
    }
    :host(.code) .name {
      padding: 1px 4px;
      border-radius: 4px;
      background: var(--hover);
      font: var(--small) var(--mono);
    }
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class Prose {
  readonly text = input.required<string>();

  protected readonly parts = computed(() => names(inPageWords(this.text())));
}
