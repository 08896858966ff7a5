import { ChangeDetectionStrategy, Component, input } from "@angular/core";
import { CircleAlert } from "lucide";
import { Empty } from "./empty";
import { Prose } from "./prose";

/** Stands in place of what failed. Its content offers the way out. */
@Component({
  selector: "cv-error-view",
  imports: [Empty, Prose],
  template: `
    <cv-empty [icon]="CircleAlert" [heading]="heading()">
      <p><cv-prose [text]="message()" /></p>
      <div class="row"><ng-content /></div>
    </cv-empty>
  `,
  styles: `
    :host {
      --tint: var(--bad);
      --tint-soft: var(--bad-soft);
      display: block;
    }
  `,
  host: { role: "alert" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class ErrorView {
  readonly heading = input.required<string>();
  readonly message = input.required<string>();

  protected readonly CircleAlert = CircleAlert;
}
