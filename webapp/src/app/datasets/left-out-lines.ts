import { ChangeDetectionStrategy, Component, input } from "@angular/core";
import type { ReadingReportFragment } from "../api/generated";
import { CountPipe } from "../ui/pipes";
import { Popover } from "../ui/popover";

/** A link to a file's titles, trailers and other lines that are no rows, if it has any. */
@Component({
  selector: "cv-left-out-lines",
  imports: [CountPipe, Popover],
  template: `
    @if (reading().leftOutCount; as total) {
      <button class="link" type="button" [cvPopover]="lines">{{ total | count: "line" }} left out</button>
      <ng-template #lines>
        <div class="popover" tabindex="0" role="region" aria-label="Lines left out">
          <table class="table dense">
            <thead>
              <tr>
                <th scope="col" class="number">Line</th>
                <th scope="col">Why</th>
                <th scope="col">Text</th>
              </tr>
            </thead>
            <tbody>
              @for (line of reading().leftOut; track $index) {
                <tr>
                  <td class="number">{{ line.line | count }}</td>
                  <td>{{ line.reason }}</td>
                  <td>
                    <code>{{ line.text }}</code>
                  </td>
                </tr>
              }
              @if (total - reading().leftOut.length; as more) {
                <tr>
                  <td class="quiet" colspan="3">And {{ more | count }} more.</td>
                </tr>
              }
            </tbody>
          </table>
        </div>
      </ng-template>
    }
  `,
  styles: `
    .popover {
      max-width: min(640px, 92vw);
      max-height: 50vh;
    }
    code {
      overflow-wrap: anywhere;
    }
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class LeftOutLines {
  readonly reading = input.required<ReadingReportFragment>();
}
