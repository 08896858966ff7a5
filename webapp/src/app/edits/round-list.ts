import { ChangeDetectionStrategy, Component, inject, input } from "@angular/core";
import { History, Undo2 } from "lucide";
import { Access } from "../api/access";
import { Activity } from "../api/activity";
import { type ListedRoundFragment, RoundsDocument, UndoEditsDocument } from "../api/generated";
import { query } from "../api/query";
import { GridView } from "../grid/grid-view";
import { Pager } from "../grid/pager";
import { Empty } from "../ui/empty";
import { Icon } from "../ui/icon";
import { Loaded } from "../ui/loaded";
import { MomentPipe } from "../ui/pipes";
import { Prose } from "../ui/prose";
import { Questions } from "../ui/question";
import type { EditScope } from "./edit-list";
import { undoQuestion } from "./wording";

@Component({
  selector: "cv-round-list",
  imports: [Empty, Icon, Loaded, MomentPipe, Pager, Prose],
  template: `
    <cv-loaded [query]="answer">
      @if (answer.value()?.entity?.editRounds; as rounds) {
        @if (rounds.totalCount === 0) {
          <cv-empty heading="There are no rounds yet" [icon]="icons.History">
            <p>
              A round is what one person did at one time: a working copy, a change in the app, or a decision.
              Each can be undone.
            </p>
          </cv-empty>
        } @else {
          <table class="table">
            <thead>
              <tr>
                <th scope="col">What was done, and why</th>
                <th scope="col" class="where">Where</th>
                <th scope="col" class="when">When, and by whom</th>
                <th scope="col" class="actions"><span class="unseen">Actions</span></th>
              </tr>
            </thead>
            <tbody>
              @for (round of rounds.nodes; track round.id) {
                <tr>
                  <td>
                    <cv-prose [text]="round.summary" />
                    @if (round.note; as note) {
                      <small class="quiet">“{{ note }}”</small>
                    }
                  </td>
                  <td>
                    {{ round.dataset?.name ?? "The master" }}
                    <small class="quiet">Version {{ round.cycle }}</small>
                  </td>
                  <td>
                    {{ round.at | moment }} <small class="quiet">{{ round.by }}</small>
                  </td>
                  <td class="actions number">
                    <button
                      class="button small"
                      type="button"
                      [disabled]="!access.canWrite()"
                      (click)="undo(round)"
                    >
                      <cv-icon [icon]="icons.Undo2" /> Undo
                    </button>
                  </td>
                </tr>
              }
            </tbody>
          </table>
          <cv-pager noun="round" [view]="view" [total]="rounds.totalCount" />
        }
      }
    </cv-loaded>
  `,
  styles: `
    table {
      --icon: 14px;
      table-layout: fixed;
      overflow-wrap: anywhere;
    }
    td {
      vertical-align: top;
    }
    small {
      display: block;
    }
    .where {
      width: 20%;
    }
    .when {
      width: 170px;
    }
    .table .actions {
      width: 92px;
      padding-left: 0;
    }
  `,
  host: { class: "card", role: "region", "aria-label": "Rounds" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class RoundList {
  readonly scope = input.required<EditScope>();

  protected readonly icons = { History, Undo2 };
  protected readonly access = inject(Access);
  private readonly activity = inject(Activity);
  private readonly questions = inject(Questions);

  protected readonly view = new GridView("", { usualSize: 25 });
  protected readonly answer = query(RoundsDocument, () => ({ ...this.scope(), ...this.view.window() }));

  protected async undo(round: ListedRoundFragment): Promise<void> {
    const variables = { entity: this.scope().entity, round: round.id };
    if (await this.questions.confirm(undoQuestion(round)))
      await this.activity.run("Undo a round", UndoEditsDocument, variables);
  }
}
