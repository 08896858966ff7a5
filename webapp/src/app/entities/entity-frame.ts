import {
  ChangeDetectionStrategy,
  Component,
  computed,
  effect,
  inject,
  input,
  untracked,
} from "@angular/core";
import { Router, RouterLink, RouterOutlet } from "@angular/router";
import { Activity } from "../api/activity";
import { EntityFrameDocument } from "../api/generated";
import { query } from "../api/query";
import { NotFound } from "../shell/not-found";
import { PageTitle } from "../shell/page-title";
import { Loaded } from "../ui/loaded";
import { CountPipe } from "../ui/pipes";
import { Trail } from "../ui/trail";

/** An entity's name, figures and tabs, above each of its pages. A page gets the id as its input `entity`. */
@Component({
  selector: "cv-entity-frame",
  imports: [CountPipe, Loaded, NotFound, RouterLink, RouterOutlet, Trail],
  template: `
    <cv-loaded [query]="answer">
      @if (shown(); as entity) {
        <header>
          <cv-trail list="Entities" path="/" [heading]="entity.name" />
          @if (entity.datasets.totalCount > 0) {
            <p class="quiet">
              {{ entity.recordCount | count: "record" }} ·
              {{ entity.attributes.totalCount | count: "attribute" }} ·
              {{ entity.datasets.totalCount | count: "dataset" }}
              @if (entity.conflictCount > 0) {
                · {{ entity.conflictCount | count: "conflict" }}
              }
            </p>
          }
        </header>
        <nav class="tabs" aria-label="Entity">
          @for (tab of tabs; track tab) {
            <a
              [routerLink]="tab.toLowerCase()"
              [attr.aria-current]="tab.toLowerCase() === section() ? 'page' : null"
              >{{ tab }}
              @if (tab === "Edits" && entity.editCounts.waiting; as waiting) {
                <span class="badge warn">{{ waiting | count }}<span class="unseen"> to review</span></span>
              }
            </a>
          }
        </nav>
        <router-outlet />
      } @else if (answer.value()?.entity === null) {
        <cv-not-found what="entity" />
      }
    </cv-loaded>
  `,
  styles: `
    header {
      display: flex;
      flex-wrap: wrap;
      align-items: baseline;
      gap: 0 var(--s4);
    }
    nav {
      position: relative;
      column-gap: min(var(--s5), 2.4vw);
      margin: var(--s1) 0 var(--s4);
    }
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class EntityFrame {
  readonly entity = input.required<string>();

  protected readonly tabs = [
    "Datasets",
    "Mappings",
    "Master",
    "Edits",
    "Redundancy",
    "Relationships",
    "Compare",
    "History",
    "Settings",
  ];
  protected readonly answer = query(EntityFrameDocument, () => ({ id: this.entity() }));
  protected readonly shown = computed(() => {
    const entity = this.answer.value()?.entity;
    return entity?.id === this.entity() ? entity : undefined;
  });

  private readonly router = inject(Router);
  /** The tab that the address is under. A draft is a dataset to be. */
  protected readonly section = computed(() => {
    const path =
      this.router.lastSuccessfulNavigation()?.finalUrl?.root.children["primary"]?.segments[2]?.path;
    return path === "drafts" ? "datasets" : path;
  });

  constructor() {
    const title = inject(PageTitle);
    const activity = inject(Activity);
    effect((onCleanup) => {
      title.subject.set(this.shown()?.name ?? "");
      onCleanup(() => title.subject.set(""));
    });
    // Jobs from before a reload, or from someone else.
    effect(() => {
      const jobs = this.shown()?.jobs.nodes;
      untracked(() => jobs?.toReversed().forEach((job) => activity.notice(job)));
    });
  }
}
