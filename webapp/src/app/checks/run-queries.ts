import { ChangeDetectionStrategy, Component, computed, inject, input } from "@angular/core";
import { Database } from "lucide";
import { type QueryState, RunQueriesDocument } from "../api/generated";
import { query } from "../api/query";
import { GridView } from "../grid/grid-view";
import { Pager } from "../grid/pager";
import { Address } from "../ui/address";
import { Empty } from "../ui/empty";
import { Loaded } from "../ui/loaded";
import { CountPipe } from "../ui/pipes";
import { Prose } from "../ui/prose";
import { BRISK, IDLE, poll } from "./poll";
import { duration, isWorking, keysOf } from "./wording";

const STATES: Record<QueryState, { name: string; tone: string }> = {
  RUNNING: { name: "Running", tone: "accent" },
  DONE: { name: "Done", tone: "" },
  FAILED: { name: "Failed", tone: "bad" },
};

/** Each statement that a run has sent. */
@Component({
  selector: "cv-run-queries",
  imports: [CountPipe, Empty, Loaded, Pager, Prose],
  template: `
    <div class="bar">
      <select #filter class="input" aria-label="State" (change)="view.narrow({ state: filter.value })">
        <option value="" [selected]="!state()">In any state</option>
        @for (option of states; track option) {
          <option [value]="option.toLowerCase()" [selected]="option === state()">
            {{ names[option].name }}
          </option>
        }
      </select>
    </div>
    <cv-loaded [query]="answer">
      @if (answer.value()?.run?.queries; as queries) {
        @if (queries.totalCount === 0) {
          <cv-empty
            [heading]="state() ? 'No query is in this state' : 'No query has been sent'"
            [icon]="Database"
          />
        } @else {
          <table class="table">
            <thead>
              <tr>
                <th scope="col" [style.width.%]="20">For</th>
                <th scope="col">Query</th>
                <th scope="col" [style.width.px]="92">State</th>
                <th scope="col" class="number" [style.width.px]="96">Rows</th>
                <th scope="col" class="number" [style.width.px]="104">Time</th>
              </tr>
            </thead>
            <tbody>
              @for (sent of queries.nodes; track $index) {
                <tr>
                  <th scope="row">
                    {{ sent.item }} <small class="quiet">{{ sent.isTarget ? "Target" : "Source" }}</small>
                  </th>
                  <td>
                    @if (sent.text.length > longText) {
                      <details>
                        <summary class="clip">
                          <code>{{ sent.text.slice(0, longText) }}</code>
                        </summary>
                        <code>{{ sent.text }}</code>
                      </details>
                    } @else {
                      <code>{{ sent.text }}</code>
                    }
                    @if (sent.error; as error) {
                      <cv-prose class="error" [text]="error" />
                    }
                  </td>
                  <td>
                    <span class="badge" [class]="names[sent.state].tone">{{ names[sent.state].name }}</span>
                  </td>
                  <td class="number">{{ sent.rowCount === null ? "" : (sent.rowCount | count) }}</td>
                  <td class="number">{{ duration(sent.seconds) }}</td>
                </tr>
              }
            </tbody>
          </table>
          <cv-pager noun="query" plural="queries" [view]="view" [total]="queries.totalCount" />
        }
      }
    </cv-loaded>
  `,
  styleUrl: "./checks.css",
  styles: `
    :not(summary) > code {
      white-space: pre-wrap;
    }
  `,
  host: { class: "card" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class RunQueries {
  readonly run = input.required<string>();

  private readonly wanted = inject(Address).text("state");
  /** A longer query, such as one that lists a sample's keys, is folded. */
  protected readonly longText = 400;
  protected readonly Database = Database;
  protected readonly duration = duration;
  protected readonly names = STATES;
  protected readonly states = keysOf(STATES);
  protected readonly state = computed(() => this.states.find((own) => own === this.wanted().toUpperCase()));
  protected readonly view = new GridView();
  protected readonly answer = query(RunQueriesDocument, () => ({
    id: this.run(),
    state: this.state(),
    ...this.view.window(),
  }));

  constructor() {
    poll(this.answer, () => {
      const state = this.answer.value()?.run?.state;
      if (state === "WAITING") return IDLE;
      return isWorking(state) ? BRISK : undefined;
    });
  }
}
