import { ChangeDetectionStrategy, Component, computed, input } from "@angular/core";
import type { ComparedFragment } from "../api/generated";
import { CountPipe } from "../ui/pipes";
import type { Names } from "./comparison";
import { PotentialMatches } from "./potential-matches";

/** The columns that both datasets have and those that only one has, each with its potential matches. */
@Component({
  selector: "cv-column-lists",
  imports: [CountPipe, PotentialMatches],
  template: `
    <section class="card common">
      <h2>
        Columns in both <span class="badge">{{ compared().commonColumns.length | count }}</span>
      </h2>
      @if (compared().commonColumns.length > 0) {
        <div class="scroll" tabindex="0" role="region" aria-label="Columns in both">
          <table class="table dense">
            <thead>
              <tr>
                <th scope="col">In the first</th>
                <th scope="col" [title]="MATCHES">Potential matches</th>
                <th scope="col">In the second</th>
                <th scope="col" [title]="MATCHES">Potential matches</th>
                <th scope="col" class="number">Rows that differ</th>
              </tr>
            </thead>
            <tbody>
              @for (pair of compared().commonColumns; track $index) {
                <tr>
                  <th scope="row">{{ pair.left.name }}</th>
                  <td><cv-potential-matches [names]="pair.left.potentialMatches" /></td>
                  <th
                    scope="row"
                    [title]="pair.byContent ? 'Paired by their values' : 'Paired by name or place'"
                  >
                    {{ pair.right.name }}
                  </th>
                  <td><cv-potential-matches [names]="pair.right.potentialMatches" /></td>
                  <td class="number quiet">
                    <span [class]="pair.differingCount > 0 ? 'badge warn' : 'none'">{{
                      pair.differingCount | count
                    }}</span>
                  </td>
                </tr>
              }
            </tbody>
          </table>
        </div>
      } @else {
        <p class="quiet">No columns have the same name or the same values.</p>
      }
    </section>
    @for (side of sides(); track side.heading) {
      <section class="card">
        <h2 [title]="side.name">
          {{ side.heading }} <span class="badge">{{ side.columns.length | count }}</span>
        </h2>
        @if (side.columns.length > 0) {
          <div class="scroll" tabindex="0" role="region" [aria-label]="side.heading">
            <table class="table dense">
              <thead>
                <tr>
                  <th scope="col">Column</th>
                  <th scope="col" [title]="MATCHES">Potential matches</th>
                </tr>
              </thead>
              <tbody>
                @for (column of side.columns; track $index) {
                  <tr>
                    <th scope="row">{{ column.name }}</th>
                    <td><cv-potential-matches [names]="column.potentialMatches" /></td>
                  </tr>
                }
              </tbody>
            </table>
          </div>
        } @else {
          <p class="quiet">{{ side.name }} has no column of its own.</p>
        }
      </section>
    }
  `,
  styles: `
    :host {
      display: grid;
      grid-template-columns: 2.1fr 1fr 1fr;
      gap: var(--s4);
    }
    @media (width < 1250px) {
      :host {
        grid-template-columns: 1fr 1fr;
      }
      .common {
        grid-column: 1 / -1;
      }
    }
    section {
      overflow: hidden;
    }
    h2,
    p {
      padding: var(--s3) var(--s4);
      overflow-wrap: anywhere;
    }
    h2 {
      border-bottom: 1px solid var(--rule);
      font-size: 13px;
    }
    .scroll {
      /* Ends in half a row, so that it is plain when there are more. */
      max-height: 275px;
      outline-offset: -2px;
    }
    table {
      table-layout: fixed;
      overflow-wrap: anywhere;
    }
    .table.dense :is(th, td) {
      padding-inline: var(--s4) 0;
      vertical-align: top;
    }
    .table.dense tr > :last-child {
      padding-right: var(--s4);
    }
    thead {
      position: sticky;
      top: 0;
      background: var(--sunken);
    }
    .table tbody th {
      font-weight: 500;
    }
    h2 .badge {
      margin-left: var(--s1);
    }
    section:not(.common) thead th:first-child {
      width: 42%;
    }
    .none {
      padding-right: 6px;
    }
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class ColumnLists {
  readonly compared = input.required<ComparedFragment>();
  readonly names = input.required<Names>();

  protected readonly MATCHES = "The master's attributes that it may be, best first";
  protected readonly sides = computed(() => [
    { heading: "Columns only in the first", name: this.names()[0], columns: this.compared().onlyLeftColumns },
    {
      heading: "Columns only in the second",
      name: this.names()[1],
      columns: this.compared().onlyRightColumns,
    },
  ]);
}
