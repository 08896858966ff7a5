import { ChangeDetectionStrategy, Component, input } from "@angular/core";
import { RouterLink } from "@angular/router";
import { AdoptedEntitiesDocument } from "../api/generated";
import { query } from "../api/query";
import { GridView } from "../grid/grid-view";
import { Pager } from "../grid/pager";
import { Loaded } from "../ui/loaded";
import { CountPipe } from "../ui/pipes";

/** The entities that a survey was adopted into, and the way to what is still in doubt. */
@Component({
  selector: "cv-adopted-list",
  imports: [CountPipe, Loaded, Pager, RouterLink],
  template: `
    <cv-loaded [query]="answer">
      @if (answer.value()?.survey?.adopted; as adopted) {
        <header class="row">
          <div class="grow">
            <h2>Adopted into {{ adopted.totalCount | count: "entity" : "entities" }}</h2>
            <p class="quiet">Files that leave no doubt are merged. The others wait for your review.</p>
          </div>
          @if (answer.value()?.reviewQueue?.totalCount; as waiting) {
            <a class="button" routerLink="/review">
              Open the review queue <span class="badge warn">{{ waiting | count }}</span>
            </a>
          }
        </header>
        <table class="table">
          <thead>
            <tr>
              <th scope="col">Entity</th>
              <th scope="col" class="number">Datasets</th>
              <th scope="col" class="number">Records</th>
              <th scope="col" class="number">Conflicts</th>
              <th scope="col" class="number">To review</th>
            </tr>
          </thead>
          <tbody>
            @for (entity of adopted.nodes; track entity.id) {
              <tr>
                <th scope="row">
                  <a [routerLink]="['/entities', entity.id, 'master']">{{ entity.name }}</a>
                </th>
                <td class="number">{{ entity.datasets.totalCount | count }}</td>
                <td class="number">{{ entity.recordCount | count }}</td>
                <td class="number">{{ entity.conflictCount | count }}</td>
                <td class="number">{{ entity.drafts.totalCount | count }}</td>
              </tr>
            }
          </tbody>
        </table>
        <cv-pager noun="entity" plural="entities" [view]="view" [total]="adopted.totalCount" />
      }
    </cv-loaded>
  `,
  styles: `
    header {
      padding: var(--s3) var(--s4) var(--s1);
    }
    tbody th {
      overflow-wrap: anywhere;
    }
  `,
  host: { class: "card", role: "region", "aria-label": "Adopted entities" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class AdoptedList {
  readonly survey = input.required<string>();

  protected readonly view = new GridView();
  protected readonly answer = query(AdoptedEntitiesDocument, () => ({
    id: this.survey(),
    ...this.view.window(),
  }));
}
