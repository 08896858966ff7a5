import { ChangeDetectionStrategy, Component, computed, inject, linkedSignal } from "@angular/core";
import { RunsSqlDocument } from "../api/generated";
import { query } from "../api/query";
import { DataGrid } from "../grid/data-grid";
import { GridView } from "../grid/grid-view";
import { listTable, looksNumeric } from "../grid/table";
import { Address } from "../ui/address";
import { CountPipe } from "../ui/pipes";
import { Prose } from "../ui/prose";
import { valueCell } from "./report-table";
import { TextField } from "./text-field";

const EXAMPLE = "SELECT name, state, count(*) AS runs\nFROM runs\nGROUP BY name, state\nORDER BY name, state";

const TABLES = {
  runs: "run, name, check, kind, state, summary, called_at, finished_at, violations, anomalies",
  measures: "run, name, item, metric, called_at, source, target, expected",
  queries: "run, name, item, side, text, state, error, started_at, seconds, row_count",
  violations: "run, name, item, group, subject, source, target, note, called_at, difference",
};

/** One SELECT over the stored runs. */
@Component({
  selector: "cv-runs-sql",
  imports: [CountPipe, DataGrid, Prose, TextField],
  template: `
    <form class="card padded stack" (submit)="$event.preventDefault(); ask()">
      <div class="columns">
        <cv-text-field
          label="SQL"
          required
          [rows]="7"
          [(value)]="typed"
          (keydown.control.enter)="ask()"
          (keydown.meta.enter)="ask()"
        />
        <dl class="facts">
          @for (table of tables; track table[0]) {
            <div>
              <dt>{{ table[0] }}</dt>
              <dd>
                <code>{{ table[1] }}</code>
              </dd>
            </div>
          }
        </dl>
      </div>
      <div class="row">
        <button class="button primary" type="submit">Run the query</button>
        <small class="quiet">One SELECT, over the newest 50,000 runs. It changes nothing.</small>
      </div>
    </form>
    @if (answer.error(); as error) {
      <p class="notice bad" role="alert"><cv-prose [text]="error.message" /></p>
    } @else if (asked()) {
      <cv-data-grid label="Result" [query]="answer" [table]="table()" [view]="view" [searchable]="false">
        @if (answer.value()?.runsSql?.truncated) {
          <span tools class="badge warn">Only the first {{ table()?.totalCount ?? 0 | count: "row" }}</span>
        }
      </cv-data-grid>
    }
  `,
  styleUrl: "./checks.css",
  host: { class: "stack" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class RunsSql {
  protected readonly tables = Object.entries(TABLES);
  protected readonly view = new GridView();
  protected readonly asked = inject(Address).text("sql");
  protected readonly typed = linkedSignal(() => this.asked() || EXAMPLE);
  protected readonly answer = query(RunsSqlDocument, () =>
    this.asked() ? { query: this.asked() } : undefined,
  );
  protected readonly table = computed(() => {
    const result = this.answer.value()?.runsSql;
    if (!result) return undefined;
    const rows = result.rows as (string | null)[][];
    return listTable(
      { nodes: this.view.slice(rows), totalCount: rows.length },
      (row) => JSON.stringify(row),
      result.columns.map((name, position) => ({
        name,
        isNumeric: looksNumeric(rows.map((row) => row[position])),
        cell: (row) => valueCell(row[position] ?? null),
      })),
    );
  });

  protected ask(): void {
    if (this.typed() === this.asked()) this.answer.reload();
    else this.view.narrow({ sql: this.typed() });
  }
}
