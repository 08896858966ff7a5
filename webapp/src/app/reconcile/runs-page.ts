import { ChangeDetectionStrategy, Component, computed, inject } from "@angular/core";
import { ReconciliationRunsDocument } from "../api/generated";
import { query } from "../api/query";
import { DataGrid } from "../grid/data-grid";
import { GridView } from "../grid/grid-view";
import { listTable } from "../grid/table";
import { moment, number } from "../ui/format";
import { Session } from "./session";

@Component({
  selector: "cv-runs-page",
  imports: [DataGrid],
  template: `
    <cv-data-grid
      label="Runs"
      noun="run"
      whenEmpty="It has not run yet"
      [searchable]="false"
      [query]="answer"
      [table]="table()"
      [view]="view"
    >
      <span tools class="quiet">The last result for each pair of versions, newest first.</span>
    </cv-data-grid>
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class RunsPage {
  private readonly session = inject(Session);
  protected readonly view = new GridView();
  protected readonly answer = query(ReconciliationRunsDocument, () => ({
    id: this.session.id(),
    ...this.view.window(),
  }));
  protected readonly table = computed(() => {
    const runs = this.answer.value()?.reconciliation?.runs;
    return (
      runs &&
      listTable(runs, (run) => run.finishedAt, [
        { name: "Run", cell: (run) => moment(run.finishedAt) },
        { name: "Left file", cell: (run) => run.leftFile },
        { name: "Right file", cell: (run) => run.rightFile },
        { name: "Pairs", isNumeric: true, cell: (run) => number(run.pairCount) },
        { name: "Breaks", isNumeric: true, cell: (run) => number(run.breakCount) },
        { name: "Only left", isNumeric: true, cell: (run) => number(run.onlyLeftCount) },
        { name: "Only right", isNumeric: true, cell: (run) => number(run.onlyRightCount) },
      ])
    );
  });
}
