import { ChangeDetectionStrategy, Component, input } from "@angular/core";
import { RouterLink } from "@angular/router";

/** A page's heading, after the way back to the list that it is in. */
@Component({
  selector: "cv-trail",
  imports: [RouterLink],
  template: `
    <a [routerLink]="path()" [aria-label]="'All ' + list().toLowerCase()">{{ list() }}</a>
    <span aria-hidden="true">/</span>
    <h1>{{ heading() }}</h1>
  `,
  styles: `
    :host {
      display: flex;
      align-items: baseline;
      gap: var(--s2);
      min-width: 0;
      font-size: 15px;
    }
    span {
      color: var(--quiet);
    }
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class Trail {
  readonly list = input.required<string>();
  readonly path = input.required<string>();
  readonly heading = input.required<string>();
}
