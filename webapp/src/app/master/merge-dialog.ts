import { DIALOG_DATA, DialogRef } from "@angular/cdk/dialog";
import { ChangeDetectionStrategy, Component, computed, inject, linkedSignal, signal } from "@angular/core";
import { Activity } from "../api/activity";
import { FindRecordsDocument, type MasterAttributeFragment, MergeRecordsDocument } from "../api/generated";
import { query } from "../api/query";
import { Bar } from "../ui/bar";
import { Loaded } from "../ui/loaded";
import { CountPipe } from "../ui/pipes";
import { Prose } from "../ui/prose";
import { SearchBox } from "../ui/search-box";
import { SignatureFields, Signer } from "../ui/signature";
import { Submission } from "../ui/submission";
import { recordName } from "./tables";

export interface Merge {
  readonly entity: string;
  readonly record: string;
  /** Undefined for a record that the master no longer has. */
  readonly name?: string;
  readonly attributes: readonly MasterAttributeFragment[];
}

const RECORDS_SHOWN = 20;
const VALUES_SHOWN = 8;

@Component({
  selector: "cv-merge-dialog",
  imports: [Bar, CountPipe, Loaded, Prose, SearchBox, SignatureFields],
  template: `
    <form class="dialog medium" (submit)="$event.preventDefault(); submit()">
      <h2>Merge into another record</h2>
      <p><cv-prose [text]="text" /></p>
      <cv-search-box label="Find the other record" (searched)="search.set($event)" />
      <div class="found">
        @if (search()) {
          <cv-loaded [query]="answer">
            <div class="choices" role="radiogroup" aria-label="Records" [attr.aria-busy]="answer.isLoading()">
              @for (record of found(); track record.id) {
                <label>
                  <input
                    type="radio"
                    name="into"
                    [checked]="record.id === into()"
                    (change)="into.set(record.id)"
                  />
                  <span
                    ><b>{{ record.name }}</b
                    ><small class="clip">{{ record.values }}</small></span
                  >
                </label>
              } @empty {
                <p class="quiet">No other record contains “{{ search() }}”.</p>
              }
            </div>
            @if (more(); as more) {
              <p class="quiet">{{ more | count: "more record" }} found. Type more to narrow them.</p>
            }
          </cv-loaded>
        } @else {
          <p class="quiet">Type its key, or any of its values.</p>
        }
      </div>
      <cv-signature-fields [(note)]="note" />
      @if (submission.isBusy()) {
        <cv-bar />
      }
      @if (submission.failure(); as failure) {
        <p class="notice bad" role="alert"><cv-prose [text]="failure" /></p>
      }
      <footer>
        <button class="button" type="button" (click)="dialog.close()">
          {{ submission.isBusy() ? "Close" : "Cancel" }}
        </button>
        <button class="button primary" type="submit" [disabled]="!into()">Merge</button>
      </footer>
    </form>
  `,
  styles: `
    .dialog cv-search-box {
      flex: none;
    }
    .found {
      flex: 0 1 230px;
      min-height: 60px;
      overflow-y: auto;
    }
    .choices {
      grid-template-columns: minmax(0, 1fr);
    }
    .choices + p {
      margin-top: var(--s2);
    }
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class MergeDialog {
  private readonly data = inject<Merge>(DIALOG_DATA);
  private readonly activity = inject(Activity);
  private readonly signer = inject(Signer);

  protected readonly dialog = inject(DialogRef);
  protected readonly text = this.data.name
    ? `\`${this.data.name}\` joins the record that you choose, which keeps its key. Links to either lead to the merged record.`
    : "Links to the missing record will lead to the one that you choose.";
  protected readonly search = signal("");
  protected readonly note = signal("");
  protected readonly submission = new Submission("Merge the records");
  protected readonly answer = query(FindRecordsDocument, () =>
    this.search() ? { entity: this.data.entity, search: this.search(), first: RECORDS_SHOWN } : undefined,
  );
  private readonly page = computed(() => this.answer.value()?.entity?.masterRecords);
  protected readonly more = computed(() => (this.page()?.totalCount ?? 0) - (this.page()?.nodes.length ?? 0));
  protected readonly found = computed(() => {
    const { record, attributes } = this.data;
    const others = this.page()?.nodes.filter(({ id }) => id !== record) ?? [];
    return others.map(({ id, number, values }) => ({
      id,
      name: recordName(attributes, values, number),
      values: values
        .filter((value, position) => value !== null && !attributes[position]?.isKey)
        .slice(0, VALUES_SHOWN)
        .join(" · "),
    }));
  });
  /** A choice lasts only while it is in view. */
  protected readonly into = linkedSignal({
    source: this.found,
    computation: (found, previous): string | undefined => found.find(({ id }) => id === previous?.value)?.id,
  });

  protected submit(): void {
    const [{ entity, record }, into] = [this.data, this.into()];
    if (!into) return;
    const variables = { entity, record, into, signature: this.signer.sign(this.note()) };
    void this.submission.run(() => this.activity.carryOut(MergeRecordsDocument, variables));
  }
}
