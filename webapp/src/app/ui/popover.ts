import { Dialog } from "@angular/cdk/dialog";
import {
  createFlexibleConnectedPositionStrategy,
  STANDARD_DROPDOWN_BELOW_POSITIONS,
} from "@angular/cdk/overlay";
import {
  Directive,
  ElementRef,
  inject,
  Injector,
  input,
  type TemplateRef,
  ViewContainerRef,
} from "@angular/core";

/**
 * Opens a template under a button, and holds the focus there until Escape or a click outside.
 * The template closes itself with `let-popover="dialogRef"` and `popover.close()`.
 */
@Directive({
  selector: "button[cvPopover]",
  host: { "aria-haspopup": "dialog", "(click)": "open()" },
})
export class Popover {
  readonly cvPopover = input.required<TemplateRef<unknown>>();

  private readonly injector = inject(Injector);
  private readonly view = inject(ViewContainerRef);
  private readonly button = inject<ElementRef<HTMLElement>>(ElementRef).nativeElement;

  protected open(): void {
    this.injector.get(Dialog).open(this.cvPopover(), {
      ariaLabel: this.button.ariaLabel ?? this.button.textContent,
      backdropClass: "cdk-overlay-transparent-backdrop",
      viewContainerRef: this.view,
      positionStrategy: createFlexibleConnectedPositionStrategy(this.injector, this.button)
        .withPositions(STANDARD_DROPDOWN_BELOW_POSITIONS)
        .withFlexibleDimensions(false)
        .withViewportMargin(8),
    });
  }
}
