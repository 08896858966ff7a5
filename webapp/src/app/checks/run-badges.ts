import { ChangeDetectionStrategy, Component, input } from "@angular/core";
import type { ListedRunFragment } from "../api/generated";
import { CountPipe } from "../ui/pipes";
import { STATES } from "./wording";

/** A run's state, and whether it is late or has anomalies. */
@Component({
  selector: "cv-run-badges",
  imports: [CountPipe],
  template: `
    <span class="badge" [class]="states[run().state].tone">{{ states[run().state].name }}</span>
    @if (run().isLate) {
      <span class="badge warn" title="It has passed its SLA">Late</span>
    }
    @if (run().anomalies.length; as anomalies) {
      <span class="badge warn">{{ anomalies | count: "anomaly" : "anomalies" }}</span>
    }
  `,
  styles: `
    :host {
      display: inline-flex;
      flex-wrap: wrap;
      gap: var(--s1);
    }
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class RunBadges {
  readonly run = input.required<ListedRunFragment>();

  protected readonly states = STATES;
}
