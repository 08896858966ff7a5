import { ChangeDetectionStrategy, Component, computed, input, model, signal } from "@angular/core";
import { ListChecks, X } from "lucide";
import type { EndpointInput } from "../api/generated";
import { Icon } from "../ui/icon";
import { CountPipe } from "../ui/pipes";
import { Popover } from "../ui/popover";
import { changed, type ItemForm, splitNames, withTables } from "./check-form";
import { MetricFields } from "./metric-fields";
import { TablePicker } from "./table-picker";

/** Drawing the boxes of 2,000 tables takes many seconds. */
const ROWS_AT_ONCE = 100;

/** The tables of a count, a schema or a sample check. */
@Component({
  selector: "cv-table-items",
  imports: [CountPipe, Icon, MetricFields, Popover, TablePicker],
  templateUrl: "./table-items.html",
  styles: `
    :host {
      --gap: var(--s3);
    }
    .scroll {
      max-height: 420px;
    }
    table {
      width: 100%;
      border-spacing: 0;
      table-layout: fixed;
    }
    th {
      position: sticky;
      top: 0;
      background: var(--surface);
      color: var(--quiet);
      font-size: var(--small);
      font-weight: 500;
      text-align: left;
    }
    :is(th, td) {
      padding: 2px var(--s2) 2px 0;
    }
    td .input {
      width: 100%;
    }
    textarea {
      height: var(--control);
      padding-block: 5px;
      resize: none;
    }
    div.popover {
      width: min(380px, 90vw);
      max-height: 60vh;
      padding: var(--s4);
    }
  `,
  host: { class: "stack" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class TableItems {
  readonly items = model.required<ItemForm[]>();
  readonly source = input.required<EndpointInput | undefined>();
  readonly isSample = input.required<boolean>();
  /** The check's own, which holds for a table that has none. */
  readonly threshold = input.required<string>();

  protected readonly icons = { ListChecks, X };
  protected readonly names = computed(() => this.items().map(({ source }) => source));
  private readonly reach = signal(ROWS_AT_ONCE);
  protected readonly shown = computed(() => this.items().slice(0, this.reach()));

  protected showMore(): void {
    this.reach.update((reach) => reach + ROWS_AT_ONCE);
  }

  protected set(position: number, changes: Partial<ItemForm>): void {
    this.items.update((all) => changed(all, position, changes));
  }

  protected add(names: string[]): void {
    if (names.length > 0) this.items.update((all) => withTables(all, names));
  }

  protected addTyped(box: HTMLTextAreaElement): void {
    this.add(splitNames(box.value));
    box.value = "";
  }

  protected toggle(name: string): void {
    if (this.names().includes(name)) this.items.update((all) => all.filter(({ source }) => source !== name));
    else this.add([name]);
  }
}
