import { DIALOG_DATA, DialogRef } from "@angular/cdk/dialog";
import { ChangeDetectionStrategy, Component, computed, inject, signal } from "@angular/core";
import { type GroupInput, PossiblePartnersDocument, type SideRowFragment } from "../api/generated";
import { query } from "../api/query";
import { toggled } from "../review/review";
import { Loaded } from "../ui/loaded";
import { CountPipe } from "../ui/pipes";
import { SearchBox } from "../ui/search-box";
import type { SideName, Sides } from "./items";

export interface PartnerQuestion {
  readonly id: string;
  /** The side of `row`. Partners come from the other. */
  readonly side: SideName;
  readonly row: SideRowFragment;
  readonly sides: Sides;
}

/** The rest are reached by searching. */
const MOST_SHOWN = 30;

/** Asks for the row, or the rows, that one row goes with. */
@Component({
  selector: "cv-partner-dialog",
  imports: [CountPipe, Loaded, SearchBox],
  template: `
    <div class="dialog wide">
      <h2>Find a partner for {{ data.side }} row {{ data.row.number }}</h2>
      <p class="own quiet">{{ values }}</p>
      <div class="row">
        <cv-search-box
          [label]="'Search ' + other + ' rows'"
          [value]="search()"
          (searched)="search.set($event)"
        />
        <div class="segments" role="group" aria-label="Among">
          <button type="button" [attr.aria-pressed]="!arePaired()" (click)="arePaired.set(false)">
            Unmatched
          </button>
          <button type="button" [attr.aria-pressed]="arePaired()" (click)="arePaired.set(true)">
            Already paired
          </button>
        </div>
      </div>
      <div class="scroll card">
        <cv-loaded [query]="answer">
          @if (rows().length > 0) {
            <table class="table dense" [attr.aria-busy]="answer.isLoading()">
              <thead>
                <tr>
                  <th scope="col">Row</th>
                  @for (column of data.sides[other].columns; track column.id) {
                    <th scope="col">{{ column.name }}</th>
                  }
                </tr>
              </thead>
              <tbody>
                @for (row of rows(); track row.id) {
                  <tr>
                    <td>
                      <label class="check">
                        <input
                          type="checkbox"
                          [checked]="chosen().includes(row.id)"
                          (change)="toggle(row.id)"
                        />
                        <span class="unseen">Row</span> {{ row.number }}
                      </label>
                    </td>
                    @for (value of row.values; track $index) {
                      <td class="clip" [title]="value ?? ''">{{ value }}</td>
                    }
                  </tr>
                }
              </tbody>
            </table>
          } @else {
            <p class="none quiet">{{ search() ? "None of them contains that." : "There are none." }}</p>
          }
        </cv-loaded>
      </div>
      <footer class="row">
        <small class="grow quiet">
          @if (unseen() > 0) {
            Search to find {{ unseen() | count }} more.
          }
          Choose several where they add up to this row.
        </small>
        <button class="button" type="button" (click)="dialog.close()">Cancel</button>
        <button class="button primary" type="button" [disabled]="chosen().length === 0" (click)="pair()">
          {{ chosen().length > 0 ? "Pair with " + (chosen().length | count: "row") : "Pair" }}
        </button>
      </footer>
    </div>
  `,
  styles: `
    .own {
      flex: none;
      max-height: 60px;
      overflow: hidden;
    }
    .scroll {
      height: 340px;
    }
    td {
      max-width: 280px;
      white-space: nowrap;
    }
    .none {
      padding: var(--s5);
      text-align: center;
    }
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class PartnerDialog {
  protected readonly data = inject<PartnerQuestion>(DIALOG_DATA);
  protected readonly dialog = inject<DialogRef<GroupInput>>(DialogRef);
  protected readonly other: SideName = this.data.side === "left" ? "right" : "left";
  protected readonly values = this.data.row.values.filter(Boolean).join(" · ");
  protected readonly search = signal("");
  protected readonly arePaired = signal(false);
  protected readonly chosen = signal<string[]>([]);

  protected readonly answer = query(PossiblePartnersDocument, () => ({
    id: this.data.id,
    list: this.arePaired()
      ? ("MATCHED" as const)
      : this.other === "left"
        ? ("ONLY_LEFT" as const)
        : ("ONLY_RIGHT" as const),
    first: MOST_SHOWN,
    search: this.search() || undefined,
  }));
  private readonly page = computed(() => this.answer.value()?.reconciliation?.result?.items);
  /** A row in a group is in several pairs. */
  protected readonly rows = computed(() => {
    const rows = this.page()?.nodes.flatMap((item) => item[this.other] ?? []) ?? [];
    return [...new Map(rows.map((row) => [row.id, row])).values()];
  });
  protected readonly unseen = computed(() => (this.page()?.totalCount ?? 0) - MOST_SHOWN);

  protected toggle(id: string): void {
    this.chosen.update((chosen) => toggled(chosen, id));
  }

  protected pair(): void {
    const [own, chosen] = [[this.data.row.id], this.chosen()];
    this.dialog.close(this.other === "right" ? { left: own, right: chosen } : { left: chosen, right: own });
  }
}
