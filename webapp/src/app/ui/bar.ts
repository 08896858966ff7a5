import { ChangeDetectionStrategy, Component, input } from "@angular/core";

/** A thin bar for a share or for progress, beside text that says the same. With no fraction, it sweeps. */
@Component({
  selector: "cv-bar",
  template: `<div [class.sweeping]="fraction() === null" [style.width.%]="(fraction() ?? 0.3) * 100"></div>`,
  styles: `
    :host {
      display: block;
      height: 4px;
      overflow: hidden;
      border-radius: 2px;
      background: var(--rule);
    }
    div {
      height: 100%;
      border-radius: inherit;
      background: var(--accent);
      transition: width 0.2s;
    }
    .sweeping {
      animation: sweep 1.3s ease-in-out infinite;
    }
    @keyframes sweep {
      from {
        translate: -100%;
      }
      to {
        translate: 340%;
      }
    }
  `,
  host: { "aria-hidden": "true" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class Bar {
  readonly fraction = input<number | null>(null);
}
