import { ChangeDetectionStrategy, Component, computed, inject, input } from "@angular/core";
import { Send } from "lucide";
import { Access } from "../api/access";
import { Activity } from "../api/activity";
import { type ListedDeliveryFragment, RetryDeliveriesDocument } from "../api/generated";
import { Empty } from "../ui/empty";
import { CountPipe, MomentPipe } from "../ui/pipes";
import { Prose } from "../ui/prose";

export const hasFailed = ({ sentAt, error }: ListedDeliveryFragment): boolean => !sentAt && error !== null;

/** Each report and alert that a run owes to a subscriber. */
@Component({
  selector: "cv-run-deliveries",
  imports: [CountPipe, Empty, MomentPipe, Prose],
  template: `
    @if (deliveries().length === 0) {
      <cv-empty heading="There is nothing to send" [icon]="Send">
        <p>A check's subscribers are sent its report when a run ends, and an alert if it passes its SLA.</p>
      </cv-empty>
    } @else {
      @if (failures() > 0) {
        <div class="bar row">
          <p class="grow">
            {{ failures() | count: "delivery has" : "deliveries have" }} failed. The report is kept.
          </p>
          <button class="button" type="button" [disabled]="!access.canWrite()" (click)="retry()">
            Try again
          </button>
        </div>
      }
      <table class="table">
        <thead>
          <tr>
            <th scope="col" [style.width.%]="30">To</th>
            <th scope="col" [style.width.px]="80">What</th>
            <th scope="col">State</th>
            <th scope="col" class="number" [style.width.px]="96">Attempts</th>
          </tr>
        </thead>
        <tbody>
          @for (delivery of deliveries(); track $index) {
            <tr>
              <th scope="row">{{ delivery.to }}</th>
              <td>{{ delivery.isAlert ? "Alert" : "Report" }}</td>
              <td>
                @if (delivery.sentAt; as sent) {
                  <span class="badge good">Sent</span>&ngsp;<span class="quiet">{{ sent | moment }}</span>
                } @else if (delivery.error; as error) {
                  <span class="badge bad">Failed</span>&ngsp;
                  <span class="quiet">
                    {{
                      delivery.nextAt
                        ? "It is tried next at " + (delivery.nextAt | moment)
                        : "It was given up"
                    }}
                  </span>
                  <cv-prose class="error" [text]="error" />
                } @else {
                  <span class="badge accent">Sending</span>
                }
              </td>
              <td class="number">{{ delivery.attempts }}</td>
            </tr>
          }
        </tbody>
      </table>
    }
  `,
  styleUrl: "./checks.css",
  host: { class: "card" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class RunDeliveries {
  readonly run = input.required<string>();
  readonly deliveries = input.required<ListedDeliveryFragment[]>();

  private readonly activity = inject(Activity);
  protected readonly Send = Send;
  protected readonly access = inject(Access);
  protected readonly failures = computed(() => this.deliveries().filter(hasFailed).length);

  protected retry(): void {
    void this.activity.change("Send the report again", RetryDeliveriesDocument, { run: this.run() });
  }
}
