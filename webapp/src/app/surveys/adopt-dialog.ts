import { DIALOG_DATA, DialogRef } from "@angular/cdk/dialog";
import { ChangeDetectionStrategy, Component, computed, inject, signal } from "@angular/core";
import { type AdoptionInput, EntityNamesDocument, type ListedEntityFragment } from "../api/generated";
import { query } from "../api/query";
import { CountPipe } from "../ui/pipes";
import { SearchBox } from "../ui/search-box";
import { contains } from "../ui/text";

const MOST_SHOWN = 100;
/** Fewer are all in sight. */
const SEARCHED_FROM = 9;

/** Chooses which of a survey's entities to adopt, and under which names. */
@Component({
  selector: "cv-adopt-dialog",
  imports: [CountPipe, SearchBox],
  templateUrl: "./adopt-dialog.html",
  styleUrl: "./adopt-dialog.css",
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class AdoptDialog {
  protected readonly entities = inject<readonly ListedEntityFragment[]>(DIALOG_DATA);
  protected readonly dialog = inject<DialogRef<AdoptionInput[]>>(DialogRef);
  protected readonly isLong = this.entities.length >= SEARCHED_FROM;
  private readonly existing = query(EntityNamesDocument, () => ({}));

  protected readonly search = signal("");
  protected readonly leftOut = signal<ReadonlySet<string>>(new Set());
  private readonly names = signal<ReadonlyMap<string, string>>(new Map());
  protected readonly found = computed(() =>
    this.entities.filter(({ name }) => contains(name, this.search())),
  );
  protected readonly chosen = computed(() => this.entities.filter(({ name }) => !this.leftOut().has(name)));
  protected readonly rows = computed(() => {
    const taken = new Set(this.existing.value()?.entities.nodes.map(({ name }) => name.toLowerCase()));
    return this.found()
      .slice(0, MOST_SHOWN)
      .map((entity) => {
        const into = this.names().get(entity.name) ?? "";
        return { ...entity, into, isTaken: taken.has(into.trim().toLowerCase()) };
      });
  });

  protected choose(entities: readonly ListedEntityFragment[], isChosen: boolean): void {
    const leftOut = new Set(this.leftOut());
    for (const { name } of entities) {
      if (isChosen) leftOut.delete(name);
      else leftOut.add(name);
    }
    this.leftOut.set(leftOut);
  }

  protected rename(entity: string, into: string): void {
    this.names.update((names) => new Map(names).set(entity, into));
  }

  protected submit(): void {
    const picks = this.chosen().map(({ name }) => ({
      entity: name,
      into: this.names().get(name)?.trim() || null,
    }));
    // An empty list adopts all, also those of a survey too large to list here.
    const isAsFound = this.leftOut().size === 0 && picks.every(({ into }) => !into);
    this.dialog.close(isAsFound ? [] : picks);
  }
}
