import { booleanAttribute, ChangeDetectionStrategy, Component, computed, input } from "@angular/core";
import { RouterLink } from "@angular/router";
import type { ListedRunFragment } from "../api/generated";
import type { GridView } from "../grid/grid-view";
import { Pager } from "../grid/pager";
import { MomentPipe } from "../ui/pipes";
import { Prose } from "../ui/prose";
import { RunBadges } from "./run-badges";
import { standing, timeTaken } from "./wording";

/** One page of a list of runs. */
@Component({
  selector: "cv-run-table",
  imports: [MomentPipe, Pager, Prose, RouterLink, RunBadges],
  template: `
    <table class="table">
      <thead>
        <tr>
          <th scope="col" [style.width.%]="isNamed() ? 30 : 24">Run</th>
          <th scope="col" [style.width.%]="17">State</th>
          <th scope="col">Result</th>
          <th scope="col" class="number" [style.width.px]="110">Time</th>
        </tr>
      </thead>
      <tbody>
        @for (run of rows(); track run.id) {
          <tr>
            <th scope="row">
              @let called = run.calledAt | moment;
              @let name = isNamed() ? run.definition.name : called;
              <a class="clip" [title]="name" [routerLink]="['/runs', run.id]">{{ name }}</a>
              @if (isNamed()) {
                <small class="quiet"
                  >{{ called }}{{ run.isScheduled ? " · scheduled" : ""
                  }}{{ run.check ? "" : " · not saved" }}</small
                >
              } @else if (run.isScheduled) {
                <small class="quiet">Scheduled</small>
              }
            </th>
            <td><cv-run-badges [run]="run" /></td>
            <td [class.quiet]="!run.summary"><cv-prose [text]="run.standing" /></td>
            <td class="number quiet">{{ run.time }}</td>
          </tr>
        }
      </tbody>
    </table>
    <cv-pager noun="run" [view]="view()" [total]="runs().totalCount" />
  `,
  styleUrl: "./checks.css",
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class RunTable {
  readonly runs = input.required<{
    totalCount: number;
    nodes: (ListedRunFragment & { check?: object | null })[];
  }>();
  readonly view = input.required<GridView>();
  /** Whether they are of several checks, and so go by name. */
  readonly isNamed = input(false, { transform: booleanAttribute });

  protected readonly rows = computed(() =>
    this.runs().nodes.map((run) => ({ ...run, standing: standing(run), time: timeTaken(run) })),
  );
}
