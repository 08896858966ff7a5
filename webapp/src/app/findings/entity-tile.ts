import { ChangeDetectionStrategy, Component, computed, input } from "@angular/core";
import { RouterLink } from "@angular/router";
import type { ListedEntityFragment } from "../api/generated";
import { CountPipe } from "../ui/pipes";
import { CARD_HEIGHT } from "./estate-layout";

/** Past this many feeds, a mark stands for several. */
const MOST_MARKS = 30;

/** An entity on the map, with a mark for each of its feeds. It opens the map of those. */
@Component({
  selector: "cv-entity-tile",
  imports: [CountPipe, RouterLink],
  template: `
    <a [routerLink]="[]" [queryParams]="{ entity: entity().name }" [style.height.px]="CARD_HEIGHT">
      <span class="row">
        <b class="grow clip" [title]="entity().name">{{ entity().name }}</b>
        @if (entity().retiredCount; as retired) {
          <span class="badge good">{{ retired | count }} can go</span>
        }
      </span>
      <small class="quiet clip">
        {{ entity().feedCount | count: "feed" }} · {{ entity().recordCount | count: "record" }}
      </small>
      <span class="marks" aria-hidden="true">
        @for (goes of marks(); track $index) {
          <i [class.goes]="goes"></i>
        }
      </span>
      <small class="quiet clip" [title]="note()">{{ note() }}</small>
    </a>
  `,
  styles: `
    a {
      display: flex;
      flex-direction: column;
      justify-content: center;
      gap: 1px;
      padding: 0 var(--s3);
      border: 1px solid var(--tile-edge, var(--edge));
      border-radius: var(--radius);
      background: var(--surface);
      color: var(--ink);
      text-decoration: none;
    }
    a:hover {
      border-color: var(--accent);
    }
    .marks {
      display: flex;
      gap: 2px;
      margin-block: 3px;
    }
    i {
      flex: 0 1 12px;
      height: 10px;
      border-radius: 2px;
      background: var(--accent);
    }
    .goes {
      background: var(--good-mid);
    }
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class EntityTile {
  readonly entity = input.required<ListedEntityFragment>();
  readonly note = input.required<string>();

  protected readonly CARD_HEIGHT = CARD_HEIGHT;
  protected readonly marks = computed(() => {
    const { feedCount, retiredCount } = this.entity();
    const length = Math.min(feedCount, MOST_MARKS);
    const going = Math.min(Math.ceil((retiredCount / feedCount) * length), length - 1);
    return Array.from({ length }, (_, position) => position >= length - going);
  });
}
