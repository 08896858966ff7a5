import { computed, inject, Injectable, signal } from "@angular/core";
import { FindingsOverviewDocument } from "../api/generated";
import { query } from "../api/query";
import { Address } from "../ui/address";

/** Whose findings to read: a survey's, or a merged entity's. */
export interface Subject {
  readonly id: string;
  readonly isSurvey: boolean;
}

type Holder<Findings> = { findings: Findings | null } | null;

export const findingsOf = <Findings>(
  answer: { survey?: Holder<Findings>; entity?: Holder<Findings> } | undefined,
): Findings | undefined => (answer?.survey ?? answer?.entity)?.findings ?? undefined;

/** What the parts of one report share. The page that shows it provides this, and sets `subject`. */
@Injectable()
export class Report {
  private readonly address = inject(Address);
  private readonly wanted = this.address.text("entity");

  readonly subject = signal<Subject | undefined>(undefined);
  readonly isSurvey = computed(() => this.subject()?.isSurvey ?? false);
  /** A merged entity's feeds are its datasets. */
  readonly noun = computed(() => (this.isSurvey() ? "feed" : "dataset"));
  readonly answer = query(FindingsOverviewDocument, this.subject);
  readonly overview = computed(() => findingsOf(this.answer.value()));
  readonly entities = computed(() => this.overview()?.entities.nodes ?? []);
  /** The entity that the report is narrowed to, or its only one. */
  readonly entity = computed(() => {
    const all = this.entities();
    return all.length === 1 ? all[0] : all.find(({ name }) => name === this.wanted());
  });
  /** The feed whose panel is open, by any of its files. */
  readonly feed = this.address.text("feed");

  /** A query's variables, once the subject is known. */
  ask<More>(more: More): (Subject & More) | undefined {
    const subject = this.subject();
    return subject && { ...subject, ...more };
  }

  select(feed: string | null): void {
    this.address.set({ feed });
  }

  narrow(entity: string): void {
    this.address.set({ entity, feed: null, page: null, search: null, "attributes-page": null });
  }
}
