import { CdkDrag, CdkDropList } from "@angular/cdk/drag-drop";
import {
  afterNextRender,
  ChangeDetectionStrategy,
  Component,
  computed,
  inject,
  Injector,
  model,
  signal,
} from "@angular/core";
import { ArrowDown, ArrowUp, ArrowUpToLine, GripVertical } from "lucide";
import { Icon } from "./icon";
import { CountPipe } from "./pipes";
import { SearchBox } from "./search-box";
import { contains } from "./text";

/** A thousand rows that can be dragged take seconds to draw. */
const SHOWN_AT_ONCE = 50;

export interface Item {
  readonly id: string;
  readonly name: string;
}

/** A list to put in order, by dragging or with buttons. */
@Component({
  selector: "cv-order-list",
  imports: [CdkDrag, CdkDropList, CountPipe, Icon, SearchBox],
  template: `
    @if (items().length > SHOWN_AT_ONCE) {
      <cv-search-box
        label="Find by name"
        (searched)="search.set($event)"
        (keydown.enter)="$event.preventDefault()"
      />
    }
    <ol
      [cdkDropListDisabled]="search() !== ''"
      cdkDropList
      cdkDropListLockAxis="y"
      (cdkDropListDropped)="move($event.previousIndex, $event.currentIndex)"
    >
      @for (item of shown(); track item.id) {
        @let position = item.position;
        <li cdkDrag cdkDragPreviewContainer="parent">
          <cv-icon class="quiet" [icon]="GripVertical" />
          <span class="quiet number">{{ position + 1 }}</span>
          <span class="grow clip">{{ item.name }}</span>
          @for (step of steps; track step.words) {
            @let to = step.by === null ? 0 : position + step.by;
            <button
              #button
              class="button plain small square"
              type="button"
              [aria-label]="'Move ' + item.name + ' ' + step.words"
              [attr.aria-disabled]="to === position || to < 0 || to >= items().length"
              (click)="move(position, to, button)"
            >
              <cv-icon [icon]="step.icon" />
            </button>
          }
        </li>
      } @empty {
        <li class="quiet">Nothing matches.</li>
      }
    </ol>
    @if (found().length > shown().length) {
      <button class="link" type="button" (click)="most.set(most() + SHOWN_AT_ONCE)">
        Show more of the {{ found().length | count }}
      </button>
    }
  `,
  styles: `
    cv-search-box {
      display: block;
      margin-bottom: var(--s2);
    }
    .link {
      margin-top: var(--s2);
    }
    ol {
      max-height: 50vh;
      margin: 0;
      padding: 0;
      overflow-y: auto;
      border: 1px solid var(--rule);
      border-radius: var(--radius);
    }
    li {
      display: flex;
      align-items: center;
      gap: var(--s1);
      padding: var(--s1) var(--s2);
      background: var(--surface);
      cursor: grab;
    }
    li + li {
      border-top: 1px solid var(--rule);
    }
    .number {
      min-width: 2ch;
      margin-right: var(--s1);
    }
    [aria-disabled="true"] {
      opacity: 0.35;
      cursor: default;
    }
    .cdk-drag-preview {
      border: 0;
      box-shadow: var(--shadow);
      color: var(--ink);
    }
    .cdk-drag-placeholder {
      opacity: 0.3;
    }
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class OrderList {
  readonly items = model.required<readonly Item[]>();

  protected readonly GripVertical = GripVertical;
  protected readonly steps = [
    { words: "to the top", by: null, icon: ArrowUpToLine },
    { words: "up", by: -1, icon: ArrowUp },
    { words: "down", by: 1, icon: ArrowDown },
  ];
  protected readonly SHOWN_AT_ONCE = SHOWN_AT_ONCE;
  protected readonly search = signal("");
  protected readonly most = signal(SHOWN_AT_ONCE);
  protected readonly found = computed(() =>
    this.items()
      .map(({ id, name }, position) => ({ id, name, position }))
      .filter(({ name }) => contains(name, this.search())),
  );
  protected readonly shown = computed(() => this.found().slice(0, this.most()));
  private readonly injector = inject(Injector);

  protected move(from: number, to: number, button?: HTMLElement): void {
    const item = this.items()[from];
    if (!item || !this.items()[to]) return;
    this.items.update((items) => items.toSpliced(from, 1).toSpliced(to, 0, item));
    if (to === this.most() && !this.search()) this.most.update((most) => most + SHOWN_AT_ONCE);
    // A browser drops the focus of an element that is moved.
    afterNextRender(() => button?.focus(), { injector: this.injector });
  }
}
