import { CdkDrag, CdkDropList } from "@angular/cdk/drag-drop";
import { afterNextRender, ChangeDetectionStrategy, Component, inject, Injector, model } from "@angular/core";
import { ArrowDown, ArrowUp, ArrowUpToLine, GripVertical } from "lucide";
import { Icon } from "./icon";

export interface Item {
  readonly id: string;
  readonly name: string;
}

/** A list to put in order, by dragging or with buttons. */
@Component({
  selector: "cv-order-list",
  imports: [CdkDrag, CdkDropList, Icon],
  template: `
    <ol
      cdkDropList
      cdkDropListLockAxis="y"
      (cdkDropListDropped)="move($event.previousIndex, $event.currentIndex)"
    >
      @for (item of items(); track item.id; let position = $index) {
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
      }
    </ol>
  `,
  styles: `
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
  private readonly injector = inject(Injector);

  protected move(from: number, to: number, button?: HTMLElement): void {
    const item = this.items()[from];
    if (!item || !this.items()[to]) return;
    this.items.update((items) => items.toSpliced(from, 1).toSpliced(to, 0, item));
    // A browser drops the focus of an element that is moved.
    afterNextRender(() => button?.focus(), { injector: this.injector });
  }
}
