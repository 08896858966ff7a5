import { ChangeDetectionStrategy, Component, computed, input, linkedSignal } from "@angular/core";
import { RouterLink } from "@angular/router";
import { ArrowLeft, ArrowRight } from "lucide";
import { RelatedRecordsDocument } from "../api/generated";
import { query } from "../api/query";
import { writeCondition } from "../master/filters";
import type { Scope } from "../master/record";
import { Icon } from "../ui/icon";
import { CountPipe } from "../ui/pipes";
import { Prose } from "../ui/prose";

const RECORDS_SHOWN = 3;
const WAYS_SHOWN = 4;
/** Enough to tell what a record is, beside its key. */
const VALUES_SHOWN = 4;

/** For each of its entity's relationships, the records that a record names, or that name it. */
@Component({
  selector: "cv-related-records",
  imports: [CountPipe, Icon, Prose, RouterLink],
  template: `
    @if (answer.error(); as error) {
      <p class="notice bad" role="alert">
        <cv-prose class="grow" [text]="'The related records could not be loaded. ' + error.message" />
        <button class="link" type="button" (click)="answer.reload()">Try again</button>
      </p>
    } @else if (ways().length > 0) {
      <ul tabindex="0" aria-label="Related records" [attr.aria-busy]="answer.isLoading()">
        @for (way of ways().slice(0, most()); track $index) {
          <li>
            <span class="way clip" [title]="way.title">
              <cv-icon class="quiet" [icon]="way.isOutward ? icons.ArrowRight : icons.ArrowLeft" />
              <b>{{ way.other.name }}</b>&ngsp;<small class="quiet">by {{ way.attribute }}</small>
            </span>
            <div>
              @for (record of way.records; track record.id) {
                <div class="clip">
                  <a [routerLink]="way.master" [queryParams]="{ record: record.id }">{{ record.name }}</a>
                  <small class="quiet">{{ record.gist }}</small>
                </div>
              } @empty {
                <span class="quiet">No record</span>
              }
            </div>
            @if (way.total > way.records.length) {
              <a class="number" [routerLink]="way.master" [queryParams]="{ filter: way.filter }"
                >See all {{ way.total | count }}</a
              >
            } @else if (way.total > 0) {
              <span class="quiet number">{{ way.total | count: "record" }}</span>
            }
          </li>
        }
        @if (ways().length > most()) {
          <li>
            <button class="link" type="button" (click)="most.set(ways().length)">
              Show all {{ ways().length | count }} relationships
            </button>
          </li>
        }
      </ul>
    }
  `,
  styles: `
    :host {
      display: contents;
    }
    ul {
      --icon: 13px;
      flex: none;
      max-height: 32%;
      margin: 0;
      padding: var(--s1) var(--s4);
      overflow-y: auto;
      border-bottom: 1px solid var(--rule);
      outline-offset: -2px;
    }
    li {
      display: grid;
      grid-template-columns: minmax(0, 240px) minmax(0, 1fr) auto;
      gap: var(--s3);
      padding-block: var(--s1);
    }
    cv-icon {
      margin-right: 6px;
      vertical-align: -2px;
    }
    div > a {
      margin-right: var(--s2);
      font-weight: 600;
    }
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class RelatedRecords {
  readonly scope = input.required<Scope>();
  readonly record = input.required<string>();

  protected readonly icons = { ArrowLeft, ArrowRight };
  protected readonly most = linkedSignal({ source: this.scope, computation: (): number => WAYS_SHOWN });
  protected readonly answer = query(RelatedRecordsDocument, () => ({
    ...this.scope(),
    record: this.record(),
    first: RECORDS_SHOWN,
  }));
  /** Those that lead somewhere come first. */
  protected readonly ways = computed(() =>
    (this.answer.value()?.entity?.record?.related ?? [])
      .map(({ relationship: { direction, attribute, other, otherAttribute }, records }) => {
        const { columns, nodes, totalCount } = records;
        const isKey = (position: number): boolean => other.key.includes(columns[position] ?? "");
        // The other end's own spelling, which a filter there is sure to find.
        const value = nodes[0]?.values[columns.indexOf(otherAttribute)] ?? "";
        const isOutward = direction === "REFERS_TO";
        return {
          other,
          isOutward,
          attribute: isOutward ? attribute : otherAttribute,
          title: `Records of ${other.name} whose ${otherAttribute} is this record's ${attribute}`,
          master: ["/entities", other.id, "master"],
          filter: writeCondition({ attribute: otherAttribute, operator: "IS", values: [value] }),
          total: totalCount,
          records: nodes.map(({ id, number, values }) => ({
            id,
            name:
              values.filter((value, position) => value && isKey(position)).join(" · ") || `Record ${number}`,
            gist: values
              .filter((value, position) => value && !isKey(position))
              .slice(0, VALUES_SHOWN)
              .join(" · "),
          })),
        };
      })
      .sort((a, b) => Number(b.total > 0) - Number(a.total > 0)),
  );
}
