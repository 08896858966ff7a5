import { ChangeDetectionStrategy, Component, computed, input } from "@angular/core";
import type { Query } from "../api/query";
import { ErrorView } from "./error-view";

/** Shows its content once a query has an answer, a placeholder until then, and the error if it fails. */
@Component({
  selector: "cv-loaded",
  imports: [ErrorView],
  template: `
    @if (error(); as error) {
      <cv-error-view heading="This could not be loaded" [message]="error.message">
        <button class="button" type="button" (click)="query().reload()">Try again</button>
        <ng-content select="[wayOut]" />
      </cv-error-view>
    } @else if (query().value() === undefined) {
      <div class="placeholder" role="status">
        <span class="unseen">Loading</span>
        @for (width of [34, 92, 78, 86, 60]; track width) {
          <i [style.width.%]="width"></i>
        }
      </div>
    } @else {
      <ng-content />
    }
  `,
  styles: `
    :host {
      display: contents;
    }
    .placeholder {
      display: grid;
      gap: var(--s5);
      padding: var(--s5) var(--s4);
      /* A quick answer comes before this shows. */
      animation: pulse 0.9s 0.15s alternate infinite backwards;
    }
    i {
      height: 12px;
      border-radius: 6px;
      background: var(--rule);
    }
    @keyframes pulse {
      from {
        opacity: 0;
      }
    }
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class Loaded {
  readonly query = input.required<Query>();

  /** While the server is away, the last answer stays and the banner explains. */
  protected readonly error = computed(() => {
    const error = this.query().error();
    return error?.code === "UNAVAILABLE" && this.query().value() !== undefined ? undefined : error;
  });
}
