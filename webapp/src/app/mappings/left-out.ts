import { ChangeDetectionStrategy, Component, computed, inject, input, signal } from "@angular/core";
import { GridView } from "../grid/grid-view";
import { Pager } from "../grid/pager";
import { OptionList } from "../ui/option-list";
import { Popover } from "../ui/popover";
import { Prose } from "../ui/prose";
import { MappingChanges } from "./changes";
import { attributeOptions, type Column, type Model } from "./model";

/** Columns that fill no attribute: skipped ones, which can be mapped again, and those kept as details. */
@Component({
  selector: "cv-left-out",
  imports: [OptionList, Pager, Popover, Prose],
  template: `
    <h2>Columns that fill no attribute</h2>
    <table class="table">
      <tbody>
        @for (column of shown(); track column.dataset.id + column.id) {
          <tr>
            <th scope="row">{{ column.name }}</th>
            <td class="quiet">{{ column.dataset.name }}</td>
            <td>
              <span class="badge">{{ column.mapping.detail ? "Details" : "Skipped" }}</span>
            </td>
            <td class="quiet"><cv-prose [text]="column.mapping.reason" /></td>
            <td class="number">
              @if (column.mapping.kind === "SKIP") {
                <button
                  class="button small"
                  type="button"
                  [aria-label]="'Map ' + column.name + ' of ' + column.dataset.name"
                  [disabled]="!changes.areAllowed()"
                  [cvPopover]="picker"
                  (click)="mapping.set(column)"
                >
                  Map
                </button>
              }
              <ng-template #picker let-popover="dialogRef">
                <div class="popover">
                  <cv-option-list
                    label="Attribute to fill"
                    [options]="options()"
                    (picked)="popover.close(); changes.add(model(), column, $event)"
                  />
                </div>
              </ng-template>
            </td>
          </tr>
        }
      </tbody>
    </table>
    <cv-pager noun="column" [view]="view" [total]="columns().length" />
  `,
  styles: `
    h2 {
      padding: var(--s3) var(--s4);
    }
    th {
      width: 210px;
      overflow-wrap: anywhere;
    }
  `,
  host: { class: "card", role: "region", "aria-label": "Columns that fill no attribute" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class LeftOut {
  readonly model = input.required<Model>();
  readonly columns = input.required<readonly Column[]>();

  protected readonly changes = inject(MappingChanges);
  protected readonly view = new GridView("skipped-");
  protected readonly shown = computed(() => this.view.slice(this.columns()));
  protected readonly mapping = signal<Column | undefined>(undefined);
  protected readonly options = computed(() => {
    const column = this.mapping();
    return column ? attributeOptions(column, this.model().attributes) : [];
  });
}
