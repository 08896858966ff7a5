import { ChangeDetectionStrategy, Component, computed, inject, input, signal } from "@angular/core";
import { Split } from "lucide";
import { CellSourcesDocument } from "../api/generated";
import { query } from "../api/query";
import { correctionInWords } from "../edits/wording";
import { Icon } from "../ui/icon";
import { Loaded } from "../ui/loaded";
import { CountPipe } from "../ui/pipes";
import { Prose } from "../ui/prose";
import { OUTCOMES, type Scope, tellingFirst } from "./record";
import { RecordEditor, type Subject } from "./record-editor";

const FIRST_SHOWN = 6;
const MORE_SHOWN = 100;

/** One value's sources as a list, for a master with too many datasets to stand side by side. */
@Component({
  selector: "cv-cell-sources",
  imports: [CountPipe, Icon, Loaded, Prose],
  template: `
    <cv-loaded [query]="answer">
      @if (cell()?.reason; as reason) {
        <cv-prose [text]="reason" />
      }
      <ul [aria-label]="'Sources of ' + attribute()">
        @for (source of sources().slice(0, most()); track $index) {
          <li [class]="source.outcome.toLowerCase()">
            <span class="clip" [title]="source.dataset + ', column ' + source.column">{{
              source.dataset
            }}</span>
            <span class="number">row {{ source.row | count }}</span>
            <span class="value">{{ source.value }}</span>
            <span class="outcome">{{ outcomes[source.outcome] }}</span>
            @if (isEditable() && sources().length > 1) {
              <button
                class="button plain small square"
                type="button"
                title="Split this row off"
                [aria-label]="'Split off the row of ' + source.dataset"
                (click)="editor.split(subject(), { id: source.datasetId, name: source.dataset })"
              >
                <cv-icon [icon]="Split" />
              </button>
            }
            @if (source.correction; as correction) {
              <cv-prose [text]="correctionInWords(correction, source.dataset)" />
            }
          </li>
        } @empty {
          <li>No dataset has it.</li>
        }
      </ul>
      @if (sources().length > most()) {
        <button class="link" type="button" (click)="most.set(most() + MORE_SHOWN)">
          Show more of its {{ sources().length | count: "source" }}
        </button>
      }
    </cv-loaded>
  `,
  styles: `
    ul {
      margin: var(--s1) 0;
      padding: 0;
    }
    li {
      --icon: 13px;
      display: grid;
      grid-template-columns: minmax(0, 1fr) auto minmax(0, 1fr) 64px 26px;
      align-items: center;
      column-gap: var(--s3);
      min-height: 27px;
      border-top: 1px solid var(--rule);
    }
    li cv-prose {
      grid-column: 1 / -1;
    }
    .number {
      min-width: 56px;
    }
    .value {
      color: var(--ink);
      overflow-wrap: anywhere;
      white-space: pre-wrap;
    }
    .won .outcome {
      color: var(--good);
      font-weight: 600;
    }
    .lost :is(.value, .outcome) {
      color: var(--warn);
      font-weight: 600;
    }
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class CellSources {
  readonly scope = input.required<Scope>();
  readonly subject = input.required<Subject>();
  readonly attribute = input.required<string>();
  readonly isEditable = input.required<boolean>();

  protected readonly Split = Split;
  protected readonly MORE_SHOWN = MORE_SHOWN;
  protected readonly outcomes = OUTCOMES;
  protected readonly correctionInWords = correctionInWords;
  protected readonly editor = inject(RecordEditor);
  protected readonly most = signal(FIRST_SHOWN);
  protected readonly answer = query(CellSourcesDocument, () => ({
    ...this.scope(),
    record: this.subject().record,
    attribute: this.attribute(),
  }));
  protected readonly cell = computed(() => this.answer.value()?.entity?.record?.cell);
  protected readonly sources = computed(() => tellingFirst(this.cell()?.sources ?? []));
}
