import {
  booleanAttribute,
  ChangeDetectionStrategy,
  Component,
  computed,
  ElementRef,
  inject,
  input,
  linkedSignal,
  signal,
} from "@angular/core";
import { SearchX } from "lucide";
import { Access } from "../api/access";
import { Activity } from "../api/activity";
import { Api } from "../api/api";
import { Failure } from "../api/failure";
import {
  type CountsFragment,
  DecideEditsDocument,
  type EditDecision,
  EditIdsDocument,
  EditsDocument,
  type EditState,
} from "../api/generated";
import { query } from "../api/query";
import { GridView } from "../grid/grid-view";
import { Pager } from "../grid/pager";
import { Address } from "../ui/address";
import { Empty } from "../ui/empty";
import { count } from "../ui/format";
import { Loaded } from "../ui/loaded";
import { CountPipe } from "../ui/pipes";
import { SearchBox } from "../ui/search-box";
import { Signer } from "../ui/signature";
import { type Decision, EditItem } from "./edit-item";
import { STATES, total, WAITING } from "./wording";

/** The most that the server takes in one decision. */
const EDITS_AT_ONCE = 10_000;

/** Whose edits: an entity's, or only one of its datasets'. */
export interface EditScope {
  readonly entity: string;
  readonly dataset?: string;
}

/** A page of edits, which can be decided singly or in bulk. */
@Component({
  selector: "cv-edit-list",
  imports: [CountPipe, EditItem, Empty, Loaded, Pager, SearchBox],
  templateUrl: "./edit-list.html",
  styles: `
    :host {
      outline: none;
    }
    header {
      padding: var(--s3) var(--s4);
    }
    .bulk {
      position: sticky;
      z-index: 2;
      top: var(--banner, 0);
      min-height: 40px;
      padding: var(--s1) var(--s4);
      border-top: 1px solid var(--rule);
      background: var(--sunken);
      box-shadow: 0 1px var(--rule);
    }
    .bulk .check {
      gap: var(--s3);
    }
  `,
  host: {
    class: "card",
    role: "region",
    tabindex: "-1",
    "[attr.aria-label]": "isQueue() ? 'Edits to review' : 'All edits'",
  },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class EditList {
  readonly scope = input.required<EditScope>();
  readonly counts = input.required<CountsFragment>();
  readonly note = input.required<string>();
  /** Whether it lists only those that wait, each in full. */
  readonly isQueue = input(false, { transform: booleanAttribute });

  protected readonly SearchX = SearchX;
  protected readonly states = STATES;
  protected readonly access = inject(Access);
  private readonly activity = inject(Activity);
  private readonly api = inject(Api);
  private readonly signer = inject(Signer);
  private readonly host = inject<ElementRef<HTMLElement>>(ElementRef).nativeElement;
  private readonly wanted = inject(Address).text("state");

  protected readonly view = new GridView("", { usualSize: 25 });
  protected readonly chips = computed(() => {
    const { applied, absorbed, stale, inconsistent, blocked, orphaned } = this.counts();
    const counts = {
      APPLIED: applied,
      ABSORBED: absorbed,
      STALE: stale,
      INCONSISTENT: inconsistent,
      BLOCKED: blocked,
      ORPHANED: orphaned,
      DROPPED: undefined,
    };
    const states = this.isQueue() ? WAITING : (Object.keys(counts) as EditState[]);
    return states
      .map((state) => ({ state, name: state.toLowerCase(), count: counts[state] }))
      .filter(({ name, count }) => count !== 0 || name === this.wanted());
  });
  protected readonly all = computed(() => (this.isQueue() ? this.counts().waiting : total(this.counts())));
  protected readonly state = computed(() => this.chips().find(({ name }) => name === this.wanted())?.state);
  private readonly filter = computed(
    () => {
      const state = this.state();
      const states = state ? [state] : this.isQueue() ? WAITING : undefined;
      return { ...this.scope(), states, search: this.view.search() || undefined };
    },
    { equal: (a, b) => JSON.stringify(a) === JSON.stringify(b) },
  );
  protected readonly answer = query(EditsDocument, () => ({ ...this.filter(), ...this.view.window() }));
  protected readonly edits = computed(() => this.answer.value()?.entity?.edits);

  protected readonly selected = linkedSignal({ source: this.filter, computation: () => new Set<string>() });
  protected readonly isPageSelected = computed(() =>
    this.edits()?.nodes.every(({ id }) => this.selected().has(id)),
  );
  /** The edits whose decisions are on their way. */
  protected readonly deciding = signal<ReadonlySet<string>>(new Set());

  protected select(ids: readonly string[], isSelected: boolean): void {
    this.selected.update((selected) =>
      isSelected ? new Set([...selected, ...ids]) : without(selected, ids),
    );
  }

  protected selectPage(isSelected: boolean): void {
    if (isSelected) this.select(this.edits()?.nodes.map(({ id }) => id) ?? [], true);
    else this.selected.set(new Set());
  }

  protected async selectAll(): Promise<void> {
    const [filter, pages] = [this.filter(), [] as string[][]];
    try {
      let after: string | null | undefined;
      do {
        const edits = (await this.api.request(EditIdsDocument, { ...filter, after })).entity?.edits;
        pages.push(edits?.nodes.map(({ id }) => id) ?? []);
        after = edits?.pageInfo.hasNextPage ? edits.pageInfo.endCursor : null;
      } while (after);
      if (filter === this.filter()) this.selected.set(new Set(pages.flat()));
    } catch (error) {
      const title = "Select all edits";
      this.activity.show({ id: title, title, state: "failed", detail: Failure.from(error).message });
    }
  }

  protected decideSelected(decision: EditDecision): void {
    void this.decide([...this.selected()], { decision });
  }

  protected async decide(edits: string[], { decision, step }: Decision): Promise<void> {
    const { entity } = this.scope();
    const variables = { entity, decision, step, signature: this.signer.sign(this.note()) };
    // The button is about to go, and the keyboard should not have to start again from the top of the page.
    const item = document.activeElement?.closest("cv-edit-item");
    const next = this.isQueue() ? item?.nextElementSibling : item;
    (next instanceof HTMLElement ? next : this.host).focus({ preventScroll: true });
    this.deciding.update((ids) => new Set([...ids, ...edits]));
    for (let start = 0; start < edits.length; start += EDITS_AT_ONCE) {
      const some = edits.slice(start, start + EDITS_AT_ONCE);
      const title = `Decide ${count(some.length, "edit")}`;
      if (!(await this.activity.run(title, DecideEditsDocument, { ...variables, edits: some }))) break;
      this.select(some, false);
    }
    this.deciding.update((ids) => without(ids, edits));
  }
}

function without(ids: ReadonlySet<string>, gone: readonly string[]): Set<string> {
  const rest = new Set(ids);
  for (const id of gone) rest.delete(id);
  return rest;
}
