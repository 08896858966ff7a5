import { ChangeDetectionStrategy, Component, computed, effect, inject, untracked } from "@angular/core";
import { RouterLink } from "@angular/router";
import { ListChecks } from "lucide";
import { RunsDocument } from "../api/generated";
import { query } from "../api/query";
import { GridView } from "../grid/grid-view";
import { Address } from "../ui/address";
import { Empty } from "../ui/empty";
import { Loaded } from "../ui/loaded";
import { BRISK, IDLE, poll } from "./poll";
import { RunTable } from "./run-table";
import { RunsSql } from "./runs-sql";
import { ENDED, isWorking, keysOf, STATES, UNDER_WAY } from "./wording";

@Component({
  selector: "cv-runs-page",
  imports: [Empty, Loaded, RouterLink, RunsSql, RunTable],
  template: `
    <div class="row">
      <nav class="segments" aria-label="View">
        <a routerLink="." [attr.aria-current]="!isSql() || null">List</a>
        <a routerLink="." [queryParams]="{ tab: 'sql' }" [attr.aria-current]="isSql() || null">SQL</a>
      </nav>
      @if (!isSql()) {
        <select #filter class="input" aria-label="State" (change)="view.narrow({ state: filter.value })">
          <option value="" [selected]="!state()">In any state</option>
          @for (option of states; track option) {
            <option [value]="option.toLowerCase()" [selected]="option === state()">
              {{ names[option].name }}
            </option>
          }
        </select>
      }
    </div>
    @if (isSql()) {
      <cv-runs-sql />
    } @else {
      @let going = underWay.value()?.runs;
      @if (going && going.totalCount > 0) {
        <section class="card" aria-label="Under way">
          <h2 class="bar">Under way</h2>
          <cv-run-table isNamed [runs]="going" [view]="underWayView" />
        </section>
      }
      <section class="card" aria-label="Runs">
        <cv-loaded [query]="answer">
          @if (answer.value()?.runs; as runs) {
            @if (runs.totalCount > 0) {
              @if (going?.totalCount) {
                <h2 class="bar">Ended</h2>
              }
              <cv-run-table isNamed [runs]="runs" [view]="view" />
            } @else if (state()) {
              <cv-empty heading="No run is in this state" [icon]="ListChecks">
                <a class="button" routerLink=".">Show all runs</a>
              </cv-empty>
            } @else {
              <cv-empty heading="No run has ended yet" [icon]="ListChecks">
                <p>Each run of a check is kept here, with its queries and its report.</p>
                <a class="button" routerLink="/checks">See the checks</a>
              </cv-empty>
            }
          }
        </cv-loaded>
      </section>
    }
  `,
  styleUrl: "./checks.css",
  host: { class: "stack" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class RunsPage {
  private readonly tab = inject(Address).text("tab");
  private readonly wanted = inject(Address).text("state");

  protected readonly ListChecks = ListChecks;
  protected readonly names = STATES;
  protected readonly states = keysOf(STATES);
  protected readonly isSql = computed(() => this.tab() === "sql");
  protected readonly state = computed(() => this.states.find((own) => own === this.wanted().toUpperCase()));
  protected readonly view = new GridView();
  protected readonly underWayView = new GridView("now-", { usualSize: 10 });
  protected readonly answer = query(RunsDocument, () => {
    const state = this.state();
    return this.isSql() ? undefined : { states: state ? [state] : ENDED, ...this.view.window() };
  });
  protected readonly underWay = query(RunsDocument, () =>
    this.isSql() || this.state() ? undefined : { states: UNDER_WAY, ...this.underWayView.window() },
  );

  constructor() {
    for (const list of [this.answer, this.underWay]) {
      poll(list, () => (list.value()?.runs.nodes.some(({ state }) => isWorking(state)) ? BRISK : IDLE));
    }
    // A run that leaves the one list shows in the other at once.
    const going = computed(() =>
      this.underWay
        .value()
        ?.runs.nodes.map(({ id }) => id)
        .join(),
    );
    effect(() => going() !== undefined && untracked(() => this.answer.reload()));
  }
}
