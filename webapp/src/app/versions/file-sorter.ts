import { Dialog, DIALOG_DATA, DialogRef } from "@angular/cdk/dialog";
import { ChangeDetectionStrategy, Component, inject, Injectable } from "@angular/core";
import { firstValueFrom } from "rxjs";
import { Api } from "../api/api";
import { FeedColumnsDocument, FeedsDocument, type FeedsQuery } from "../api/generated";
import { lacksColumns, namesakes } from "./feed-names";

type Dataset = NonNullable<FeedsQuery["entity"]>["datasets"]["nodes"][number];

/** Enough for a title and a header. */
const START_BYTES = 16_384;
const MOST_OFFERED = 5;

/** A file, and the id of the dataset whose next version it is. With none, it is a new dataset. */
export interface Sorted {
  readonly file: File;
  dataset?: string;
}

interface Doubt extends Sorted {
  /** The likely answer comes first. Undefined is a new dataset. */
  readonly answers: readonly (Dataset | undefined)[];
}

@Component({
  selector: "cv-sort-dialog",
  template: `
    <form class="dialog medium" (submit)="$event.preventDefault(); dialog.close(true)">
      <h2>Next version, or new dataset?</h2>
      @for (doubt of doubts; track doubt; let position = $index) {
        <fieldset class="choices">
          <legend>{{ doubt.file.name }}</legend>
          @for (answer of doubt.answers; track answer) {
            <label>
              <input
                type="radio"
                [name]="'file' + position"
                [checked]="$first"
                (change)="doubt.dataset = answer?.id"
              />
              @if (answer) {
                <span>
                  <b>The next version of {{ answer.name }}</b>
                  <small>It is merged at once, with that dataset's mappings and edits.</small>
                </span>
              } @else {
                <span
                  ><b>A new dataset</b
                  ><small>It is analysed by itself, and waits for your review.</small></span
                >
              }
            </label>
          }
        </fieldset>
      }
      <footer>
        <button class="button" type="button" (click)="dialog.close()">Cancel</button>
        <button class="button primary" type="submit">Upload</button>
      </footer>
    </form>
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
class SortDialog {
  protected readonly doubts = inject<Doubt[]>(DIALOG_DATA);
  protected readonly dialog = inject<DialogRef<boolean>>(DialogRef);
}

/** Asks, of each file that is named like one of an entity's datasets, whether it is that dataset's next version. */
@Injectable({ providedIn: "root" })
export class FileSorter {
  private readonly api = inject(Api);
  private readonly dialog = inject(Dialog);

  /** Gives undefined if the person declines. If the datasets cannot be read, each file is new, and so is reviewed. */
  async sort(entity: string, files: readonly File[]): Promise<Sorted[] | undefined> {
    const answer = await this.api.request(FeedsDocument, { entity }).catch(() => null);
    const datasets = answer?.entity?.datasets.nodes ?? [];
    const all = await Promise.all(files.map((file) => this.guess(file, datasets)));
    const data = all.filter(({ answers }) => answers.length > 1);
    if (data.length === 0) return all;
    const asked = this.dialog.open<boolean>(SortDialog, { data, ariaLabel: "Next version, or new dataset?" });
    return (await firstValueFrom(asked.closed)) ? all : undefined;
  }

  private async guess(file: File, datasets: readonly Dataset[]): Promise<Doubt> {
    const alike = namesakes(file.name, datasets).slice(0, MOST_OFFERED);
    const differs = await Promise.all(alike.map(({ id }) => this.differs(file, id).catch(() => false)));
    const answers = [
      ...alike.filter((_, position) => !differs[position]),
      undefined,
      ...alike.filter((_, position) => differs[position]),
    ];
    return { file, answers, dataset: answers[0]?.id };
  }

  private async differs(file: File, id: string): Promise<boolean> {
    const columns = (await this.api.request(FeedColumnsDocument, { id })).dataset?.columns.nodes ?? [];
    return lacksColumns(
      await file.slice(0, START_BYTES).text(),
      columns.map(({ id }) => id),
    );
  }
}
