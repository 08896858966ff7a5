import { ChangeDetectionStrategy, Component, input } from "@angular/core";
import { RouterLink } from "@angular/router";
import type { ListedItemFragment } from "../api/generated";
import { GridView } from "../grid/grid-view";
import { Pager } from "../grid/pager";
import { CountPipe } from "../ui/pipes";
import { Prose } from "../ui/prose";

/** What each table, or each pair of queries, came to. */
@Component({
  selector: "cv-report-items",
  imports: [CountPipe, Pager, Prose, RouterLink],
  template: `
    <table class="table">
      <thead>
        <tr>
          <th scope="col" [style.width.%]="28">{{ isCustom() ? "Pair of queries" : "Table" }}</th>
          <th scope="col" [style.width.px]="160">Result</th>
          <th scope="col">Summary</th>
        </tr>
      </thead>
      <tbody>
        @for (item of view.slice(items()); track item.name) {
          <tr>
            <th scope="row">
              @if (item.isError) {
                {{ item.name }}
              } @else {
                <a routerLink="." [queryParams]="{ item: item.name }">{{ item.name }}</a>
              }
            </th>
            <td>
              @if (item.isError) {
                <span class="badge bad">Error</span>
              } @else if (item.violationCount > 0) {
                <span class="badge bad">{{ item.violationCount | count: "violation" }}</span>
              } @else {
                <span class="badge good">Passed</span>
              }
            </td>
            <td><cv-prose [text]="item.summary" /></td>
          </tr>
        }
      </tbody>
    </table>
    <cv-pager [noun]="isCustom() ? 'pair' : 'table'" [view]="view" [total]="items().length" />
  `,
  styleUrl: "./checks.css",
  host: { class: "card" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class ReportItems {
  readonly items = input.required<ListedItemFragment[]>();
  readonly isCustom = input.required<boolean>();

  protected readonly view = new GridView();
}
