import { ChangeDetectionStrategy, Component, effect, ElementRef, inject, input } from "@angular/core";
import { createElement, type IconNode } from "lucide";

/** One of Lucide's icons. It is decoration: the control that holds it carries the label. */
@Component({
  selector: "cv-icon",
  template: "",
  styles: `
    :host {
      display: inline-flex;
      flex: none;
      width: var(--icon, 16px);
      height: var(--icon, 16px);
      vertical-align: -3px;
    }
  `,
  host: { "aria-hidden": "true" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class Icon {
  readonly icon = input.required<IconNode>();

  constructor() {
    const host = inject<ElementRef<HTMLElement>>(ElementRef).nativeElement;
    const size = { width: "100%", height: "100%", "stroke-width": 1.8 };
    effect(() => host.replaceChildren(createElement(this.icon(), size)));
  }
}
