import { ChangeDetectionStrategy, Component, computed, DestroyRef, inject, input } from "@angular/core";
import { RouterLink } from "@angular/router";
import { CircleCheck, X } from "lucide";
import { ArrivalDocument } from "../api/generated";
import { query } from "../api/query";
import { countsInWords } from "../edits/wording";
import { Icon } from "../ui/icon";
import { CountPipe } from "../ui/pipes";
import { Arrivals, type Feed } from "./arrivals";
import { Difference } from "./difference";

@Component({
  selector: "cv-arrival",
  imports: [CountPipe, Difference, Icon, RouterLink],
  template: `
    @let dataset = answer.value()?.dataset;
    @if (dataset && dataset.version; as version) {
      <section class="card padded" role="status" aria-label="New version">
        <cv-icon [icon]="icons.CircleCheck" />
        <div class="grow stack">
          <h3>
            {{ version.restores ? "Version " + version.restores : version.fileName }} is now version
            {{ version.number }} of {{ dataset.name }}{{ version.isBatch ? ", added as a batch" : "" }}
          </h3>
          @if (version.delta; as delta) {
            <cv-difference [delta]="delta" />
          }
          @if (countsInWords(dataset.editCounts); as edits) {
            <p>{{ edits }}</p>
          }
        </div>
        <div class="row">
          @if (version.delta && version.delta.overlap !== "IDENTICAL") {
            <a
              class="button"
              [routerLink]="['/entities', feed().entity, 'datasets', feed().id]"
              [queryParams]="{ tab: 'versions', from: version.number - 1, to: version.number }"
              (click)="arrivals.forget(feed())"
              >See what changed</a
            >
          }
          @if (dataset.editCounts.waiting; as waiting) {
            <a
              class="button primary"
              [routerLink]="['/entities', feed().entity, 'edits']"
              [queryParams]="{ dataset: feed().id }"
              >Review {{ waiting | count: "edit" }}</a
            >
          }
          <button
            class="button plain square"
            type="button"
            aria-label="Dismiss"
            (click)="arrivals.forget(feed())"
          >
            <cv-icon [icon]="icons.X" />
          </button>
        </div>
      </section>
    }
  `,
  styles: `
    :host {
      display: contents;
    }
    section {
      --gap: var(--s1);
      display: flex;
      flex-wrap: wrap;
      align-items: flex-start;
      justify-content: flex-end;
      gap: var(--s3);
      border-color: var(--accent-mid);
    }
    section > cv-icon {
      margin-top: 2px;
      color: var(--good);
    }
    .grow {
      min-width: min(480px, 80%);
    }
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class Arrival {
  readonly feed = input.required<Feed>();

  protected readonly icons = { CircleCheck, X };
  protected readonly countsInWords = countsInWords;
  protected readonly arrivals = inject(Arrivals);
  protected readonly answer = query(ArrivalDocument, () => ({ id: this.feed().id }));
}

/** What became of each version that came just now. It stays until it is dismissed or the page is left. */
@Component({
  selector: "cv-arrival-list",
  imports: [Arrival],
  template: `
    @for (feed of news(); track feed.id) {
      <cv-arrival [feed]="feed" />
    }
  `,
  styles: `
    :host {
      display: contents;
    }
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class ArrivalList {
  readonly entity = input.required<string>();
  /** Only this dataset's. */
  readonly dataset = input<string>();

  private readonly arrivals = inject(Arrivals);
  protected readonly news = computed(() =>
    this.arrivals
      .news()
      .filter(({ entity, id }) => entity === this.entity() && id === (this.dataset() ?? id)),
  );

  constructor() {
    inject(DestroyRef).onDestroy(() => this.news().forEach((feed) => this.arrivals.forget(feed)));
  }
}
