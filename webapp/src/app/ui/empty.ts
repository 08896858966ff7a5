import { ChangeDetectionStrategy, Component, input } from "@angular/core";
import type { IconNode } from "lucide";
import { Icon } from "./icon";

/** Stands where there is nothing to show. Its content says why, and offers the next step. */
@Component({
  selector: "cv-empty",
  imports: [Icon],
  template: `
    <span class="disc"><cv-icon [icon]="icon()" /></span>
    <h2>{{ heading() }}</h2>
    <ng-content />
  `,
  styles: `
    :host {
      display: flex;
      flex-direction: column;
      align-items: center;
      gap: var(--s3);
      padding: var(--s7) max(var(--s5), 50% - 260px);
      color: var(--quiet);
      text-align: center;
    }
    h2 {
      color: var(--ink);
    }
    .disc {
      --icon: 22px;
      display: flex;
      padding: var(--s3);
      border-radius: 50%;
      background: var(--tint-soft, var(--accent-soft));
      color: var(--tint, var(--accent));
    }
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class Empty {
  readonly icon = input.required<IconNode>();
  readonly heading = input.required<string>();
}
