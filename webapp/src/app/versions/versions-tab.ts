import {
  ChangeDetectionStrategy,
  Component,
  computed,
  inject,
  input,
  linkedSignal,
  type Signal,
} from "@angular/core";
import { Upload } from "lucide";
import { Access } from "../api/access";
import { Activity } from "../api/activity";
import { Failure } from "../api/failure";
import { DatasetVersionsDocument, type Series, SetSeriesDocument } from "../api/generated";
import { query } from "../api/query";
import { GridView } from "../grid/grid-view";
import { Pager } from "../grid/pager";
import { Address } from "../ui/address";
import { FileDrop } from "../ui/file-drop";
import { Icon } from "../ui/icon";
import { Loaded } from "../ui/loaded";
import { Questions } from "../ui/question";
import { Arrivals } from "./arrivals";
import { SeriesChoice } from "./series-choice";
import { VersionComparison } from "./version-comparison";
import { VersionList } from "./version-list";
import { VersionRows } from "./version-rows";

/** A dataset's versions: their list, or in its place one version's rows or the comparison of two. */
@Component({
  selector: "cv-versions-tab",
  imports: [FileDrop, Icon, Loaded, Pager, SeriesChoice, VersionComparison, VersionList, VersionRows],
  template: `
    <cv-file-drop label="Drop the next version" [disabled]="!access.canWrite()" (dropped)="upload($event)" />
    @if (from() && to()) {
      <cv-version-comparison [id]="id()" [from]="from()" [to]="to()" />
    } @else if (viewed()) {
      <cv-version-rows [id]="id()" [number]="viewed()" />
    } @else {
      <cv-loaded [query]="answer">
        @if (answer.value()?.dataset; as dataset) {
          <div class="top">
            <section class="card padded drop">
              <h3>The next export</h3>
              <p class="quiet">
                Drop it anywhere on this page. It is merged with this dataset's mappings and edits, and waits
                for review only if it would lose data or break them.
              </p>
              <button
                class="button primary"
                type="button"
                [disabled]="!access.canWrite()"
                (click)="chooser.click()"
              >
                <cv-icon [icon]="Upload" /> Upload the next version
              </button>
              <input
                #chooser
                type="file"
                hidden
                aria-label="Next version"
                (change)="upload(chooser.files); chooser.value = ''"
              />
            </section>
            <section class="card padded stack">
              <cv-series-choice
                legend="What a new version does"
                [series]="series()"
                [disabled]="!access.canWrite()"
                (chosen)="setSeries($event)"
              />
              <small class="quiet">{{
                dataset.series
                  ? "A change holds for the latest version and all later ones."
                  : "Not settled yet. Unless you choose, the first version that differs suggests which."
              }}</small>
            </section>
          </div>
          <section class="card" aria-label="Versions">
            <cv-version-list
              [feed]="{ entity: entity(), id: id() }"
              [versions]="dataset.versions.nodes"
              [latest]="dataset.versions.totalCount"
            />
            <cv-pager noun="version" [view]="view" [total]="dataset.versions.totalCount" />
          </section>
        }
      </cv-loaded>
    }
  `,
  styles: `
    .top {
      display: grid;
      grid-template-columns: repeat(auto-fit, minmax(min(480px, 100%), 1fr));
      gap: var(--s3);
    }
    .top > * {
      --gap: var(--s2);
    }
    .drop {
      display: grid;
      align-content: space-between;
      justify-items: start;
      gap: var(--s2);
      border: 1px dashed var(--edge);
    }
  `,
  host: { class: "stack" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class VersionsTab {
  readonly entity = input.required<string>();
  readonly id = input.required<string>();

  protected readonly Upload = Upload;
  protected readonly access = inject(Access);
  private readonly activity = inject(Activity);
  private readonly address = inject(Address);
  private readonly arrivals = inject(Arrivals);
  private readonly questions = inject(Questions);

  protected readonly viewed = this.numberAt("version");
  protected readonly from = this.numberAt("from");
  protected readonly to = this.numberAt("to");
  protected readonly view = new GridView("versions-");
  protected readonly answer = query(DatasetVersionsDocument, () => ({
    id: this.id(),
    ...this.view.window(),
  }));
  private readonly saved = computed(() => this.answer.value()?.dataset?.series ?? null);
  protected readonly series = linkedSignal(() => this.saved());

  protected upload(files: FileList | null | undefined): void {
    for (const file of files ?? []) this.arrivals.send({ entity: this.entity(), id: this.id() }, file);
  }

  protected async setSeries(series: Series): Promise<void> {
    const set = (allowLoss: boolean): Promise<number> =>
      this.activity.carryOut(SetSeriesDocument, { dataset: this.id(), series, allowLoss });
    const title = series === "SNAPSHOT" ? "Take versions as snapshots" : "Take versions as batches";
    this.series.set(series);
    try {
      await set(false);
    } catch (error) {
      const { code, message } = Failure.from(error);
      const isLoss = code === "NEEDS_REVIEW" && message.endsWith("allowLoss");
      if (!isLoss) this.activity.show({ id: title, title, state: "failed", detail: message });
      const question = { heading: "Drop the earlier batches?", text: `${message}.`, action: "Drop them" };
      const isSet =
        isLoss && (await this.questions.confirm({ ...question, isDangerous: true, submit: () => set(true) }));
      if (!isSet) return this.series.set(this.saved());
    }
    this.activity.confirm(title);
  }

  /** A version's number in the address, or 0. */
  private numberAt(name: string): Signal<number> {
    const text = this.address.text(name);
    return computed(() => (/^\d{1,9}$/.test(text()) ? Number(text()) : 0));
  }
}
