import { Directive, effect, ElementRef, inject, input, output, signal } from "@angular/core";

/**
 * A text box for a value that the server keeps. Enter or leaving the box commits what was typed, and Escape
 * takes it back. A new value from the server never replaces what a person is typing.
 */
@Directive({
  selector: "input[cvTypedText], textarea[cvTypedText]",
  host: {
    autocomplete: "off",
    "(input)": "isDirty.set(true)",
    "(blur)": "commit()",
    "(keydown.enter)": "$event.preventDefault(); commit()",
    "(keydown.escape)": "isDirty.set(false)",
    "(window:beforeunload)": "warn($event)",
  },
})
export class TypedText {
  readonly cvTypedText = input.required<string>();
  readonly committed = output<string>();

  protected readonly isDirty = signal(false);
  private readonly box = inject<ElementRef<HTMLInputElement | HTMLTextAreaElement>>(ElementRef).nativeElement;

  constructor() {
    effect(() => {
      const value = this.cvTypedText();
      if (!this.isDirty() && this.box.value !== value) this.box.value = value;
    });
  }

  protected commit(): void {
    if (!this.isDirty()) return;
    this.isDirty.set(false);
    const text = this.box.value.trim();
    if (text !== this.cvTypedText()) this.committed.emit(text);
  }

  protected warn(event: Event): void {
    if (this.isDirty()) event.preventDefault();
  }
}
