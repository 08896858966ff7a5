import {
  ChangeDetectionStrategy,
  Component,
  computed,
  effect,
  ElementRef,
  inject,
  input,
  linkedSignal,
  signal,
  untracked,
  viewChild,
} from "@angular/core";
import { type PairDecision, ReconciledItemsDocument, UndonePairsDocument } from "../api/generated";
import { type Query, query } from "../api/query";
import { DataGrid } from "../grid/data-grid";
import { GridView } from "../grid/grid-view";
import { Address } from "../ui/address";
import { ItemPanel } from "./item-panel";
import { decisionOn, type Item, itemId, itemTable } from "./items";
import { type List, STATUSES } from "./lists";
import { Session } from "./session";

/** One of a result's lists, with the open item beside it. */
@Component({
  selector: "cv-items-page",
  imports: [DataGrid, ItemPanel],
  template: `
    <cv-data-grid
      openable
      [label]="list().label"
      [noun]="list().noun"
      [whenEmpty]="status() ? 'None has that status' : list().whenEmpty"
      [searchable]="!!list().id"
      [sortable]="!!list().id"
      [query]="answer()"
      [table]="table()"
      [view]="view"
      [selected]="selectedId()"
      (opened)="select($event)"
      (focusin)="follow($event)"
    >
      @if (list().isTracked) {
        <select
          #choice
          tools
          class="input"
          aria-label="Show"
          (change)="view.narrow({ status: choice.value })"
        >
          <option value="">Any status</option>
          @for (option of statuses; track option) {
            <option [selected]="option === status()">{{ option }}</option>
          }
        </select>
      }
      @if (!list().id) {
        <span tools class="quiet">These rows never pair with each other, whatever the rules say.</span>
      }
      <button wayOut class="button" type="button" (click)="view.narrow({ sort: null, status: null })">
        Reset the view
      </button>
    </cv-data-grid>
    @if (selected(); as item) {
      <cv-item-panel [item]="item" [list]="list()" (decided)="decide(item, $event)" (closed)="close()" />
    }
  `,
  styles: `
    :host {
      display: flex;
      gap: var(--s3);
    }
    cv-data-grid {
      --grid-height: 100%;
      flex: 1;
      min-height: 0;
    }
    cv-item-panel {
      flex: 0 0 clamp(460px, 42%, 720px);
      min-height: 0;
    }
    @media (width < 1100px) {
      :host {
        flex-direction: column;
      }
      cv-item-panel {
        flex-basis: 64%;
      }
    }
  `,
  host: { class: "fills", "(document:keydown)": "press($event)" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class ItemsPage {
  readonly list = input.required<List>();

  protected readonly statuses = Object.values(STATUSES);
  protected readonly view = new GridView();
  private readonly session = inject(Session);
  private readonly address = inject(Address);
  private readonly host = inject<ElementRef<HTMLElement>>(ElementRef).nativeElement;
  private readonly grid = viewChild.required(DataGrid);

  protected readonly status = this.address.text("status");

  private readonly listed = query(ReconciledItemsDocument, () => {
    const [list, value] = [this.list().id, this.status()];
    return (
      list && {
        id: this.session.id(),
        list,
        ...this.view.window(),
        search: this.view.search() || undefined,
        filter: value && this.list().isTracked ? [{ attribute: "status", value }] : [],
        sort: this.view.sort(),
      }
    );
  });
  private readonly undone = query(UndonePairsDocument, () =>
    this.list().id ? undefined : { id: this.session.id(), ...this.view.window() },
  );
  protected readonly answer = computed((): Query => (this.list().id ? this.listed : this.undone));

  /** Items that a decision takes off this list go at once, so that a person need not wait for its job. */
  private readonly gone = signal<ReadonlySet<string>>(new Set());
  private readonly page = computed(() => {
    const result = (this.listed.value() ?? this.undone.value())?.reconciliation?.result;
    const all = result?.items.nodes ?? [];
    const nodes = all.filter((item) => !this.gone().has(itemId(item)));
    return { nodes, totalCount: (result?.items.totalCount ?? 0) - all.length + nodes.length };
  });
  protected readonly table = computed(() => {
    const [result, listed] = [this.session.result(), this.listed.value()?.reconciliation?.result?.items];
    if (!result) return { columns: [], rows: [], totalCount: 0 };
    return {
      ...itemTable(this.list(), { ...this.page(), columns: listed?.columns }, result),
      exports: listed,
    };
  });

  /** It runs ahead of the address, so that a quick second key is about the next item. */
  private readonly asked = linkedSignal(this.address.text("item"));
  /** The review always has an item open, until its panel is closed. */
  protected readonly selected = computed(() => {
    const { nodes } = this.page();
    const opens = this.list().id === "REVIEW" && this.asked() !== "none";
    return nodes.find((item) => itemId(item) === this.asked()) ?? (opens ? nodes[0] : undefined);
  });
  protected readonly selectedId = computed(() => {
    const item = this.selected();
    return item ? itemId(item) : "";
  });

  constructor() {
    effect(() => {
      if (!this.answer().isLoading() && !untracked(this.session.isDeciding)) this.gone.set(new Set());
    });
  }

  protected select(item: string | null): void {
    this.asked.set(item ?? "");
    this.address.set({ item }, { replace: true });
  }

  protected close(): void {
    this.grid().focus();
    this.select(this.list().id === "REVIEW" ? "none" : null);
  }

  /** While the panel is open, it shows the row that the arrow keys reach. */
  protected follow({ target }: Event): void {
    const item = target instanceof HTMLTableRowElement && this.page().nodes[target.sectionRowIndex];
    if (item && this.selected()) this.select(itemId(item));
  }

  protected async decide(item: Item, decision: PairDecision): Promise<void> {
    const { nodes } = this.page();
    const id = itemId(item);
    const stays =
      !!decision.remark || (!!decision.pair && ["MATCHED", "BREAKS"].includes(this.list().id ?? ""));
    if (!stays) {
      const next = nodes[nodes.indexOf(item) + 1] ?? nodes[nodes.indexOf(item) - 1];
      this.gone.update((gone) => new Set([...gone, id]));
      this.select(next ? itemId(next) : null);
    }
    if (await this.session.decide(decision)) return;
    this.gone.update((gone) => new Set([...gone].filter((other) => other !== id)));
  }

  protected press(event: KeyboardEvent): void {
    const { target, key, ctrlKey, metaKey, altKey, repeat } = event;
    const item = this.selected();
    const isTyping =
      target instanceof Element && target.closest("input, textarea, select, .cdk-overlay-container");
    if (!item || isTyping || ctrlKey || metaKey || altKey) return;
    if (key === "Escape") return this.close();
    const by = { j: 1, k: -1 }[key];
    const rows = this.host.querySelectorAll<HTMLElement>("cv-data-grid tbody tr");
    if (by) rows[this.page().nodes.indexOf(item) + by]?.focus();
    if (this.list().id !== "REVIEW" || repeat || !this.session.canWrite()) return;
    if (key === "y") void this.decide(item, decisionOn(item, "pair"));
    if (key === "n") void this.decide(item, decisionOn(item, "unpair"));
  }
}
