import { ChangeDetectionStrategy, Component, computed, inject, input } from "@angular/core";
import { CircleAlert } from "lucide";
import { DatasetNameDocument } from "../api/generated";
import { query } from "../api/query";
import { Icon } from "../ui/icon";
import { Prose } from "../ui/prose";
import { Difference } from "../versions/difference";
import { SeriesChoice } from "../versions/series-choice";
import { DraftSession } from "./draft-session";
import type { Review } from "./review";

/** A file can lack hundreds of columns, each a loss of its own. The difference above them lists them all. */
const LOSSES_SHOWN = 5;

/** For a dataset's next version: how it differs, why it waits, and how to take it in. */
@Component({
  selector: "cv-version-card",
  imports: [Difference, Icon, Prose, SeriesChoice],
  template: `
    @if (session.nextVersion(); as next) {
      <div class="stack">
        <h3>How it differs from version {{ next.number - 1 }} of {{ dataset.value()?.dataset?.name }}</h3>
        <cv-difference [delta]="next.delta" />
        <h3 class="why">{{ review().effect.problems.length > 0 ? "Why it waits" : "Ready to save" }}</h3>
        @if (losses().length > 0) {
          <div class="notice bad">
            <cv-icon [icon]="CircleAlert" />
            <div>
              @for (loss of losses().slice(0, most); track $index) {
                <p><cv-prose [text]="loss.message + '.'" /></p>
              }
              @if (losses().length > most) {
                <p>And {{ losses().length - most }} more like these.</p>
              }
            </div>
          </div>
        }
        @if (review().effect.problems.length > losses().length) {
          <p>It does not fit the dataset's types, key or join. The problems are listed below.</p>
        } @else if (losses().length === 0) {
          <p class="quiet">
            It becomes version {{ next.number }}, and the dataset's edits are applied to it.
          </p>
        }
      </div>
      <div class="stack">
        <cv-series-choice
          legend="How to take it in"
          [series]="next.series"
          [disabled]="session.isLocked()"
          (chosen)="session.edit({ series: $event })"
        />
        @if (losses().length > 0 || next.allowLoss) {
          <label class="check">
            <input
              #allow
              type="checkbox"
              [checked]="next.allowLoss"
              [disabled]="session.isLocked()"
              (change)="session.edit({ allowLoss: allow.checked })"
            />
            <span>
              <b>Confirm the loss.</b>&ngsp;<span class="quiet"
                >What this version lacks leaves the master. Version {{ next.number - 1 }} is kept, and can be
                restored.</span
              >
            </span>
          </label>
        }
      </div>
    }
  `,
  styles: `
    :host {
      display: grid;
      grid-template-columns: repeat(auto-fit, minmax(min(480px, 100%), 1fr));
      gap: var(--s4) var(--s6);
    }
    .stack {
      --gap: var(--s2);
    }
    .why,
    .check {
      margin-top: var(--s1);
    }
  `,
  host: { class: "card padded", role: "group", "aria-label": "Next version" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class VersionCard {
  readonly review = input.required<Review>();

  protected readonly CircleAlert = CircleAlert;
  protected readonly most = LOSSES_SHOWN;
  protected readonly session = inject(DraftSession);
  protected readonly dataset = query(DatasetNameDocument, () => {
    const id = this.session.draft()?.datasetId;
    return id ? { id } : undefined;
  });
  protected readonly losses = computed(() =>
    this.review().effect.problems.filter(({ kind }) => kind === "LOSS_UNCONFIRMED"),
  );
}
