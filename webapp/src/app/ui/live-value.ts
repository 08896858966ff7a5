import { Directive, effect, ElementRef, inject, input } from "@angular/core";

/**
 * The value of a box whose every key changes that value. The box is left alone while it has the focus,
 * so that "-" on the way to "-1", or "0." on the way to "0.5", is not wiped out.
 */
@Directive({ selector: "input[cvLiveValue]" })
export class LiveValue {
  readonly cvLiveValue = input.required<unknown>();

  constructor() {
    const box = inject<ElementRef<HTMLInputElement>>(ElementRef).nativeElement;
    effect(() => {
      const value = this.cvLiveValue();
      const isShown = typeof value === "string" || Number.isFinite(value);
      if (document.activeElement !== box) box.value = isShown ? String(value) : "";
    });
  }
}
