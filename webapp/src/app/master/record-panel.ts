import {
  afterRenderEffect,
  ChangeDetectionStrategy,
  Component,
  computed,
  ElementRef,
  inject,
  input,
  output,
} from "@angular/core";
import { Check, SearchX, X } from "lucide";
import {
  type MasterAttributeFragment,
  type MasterDatasetFragment,
  type Outcome,
  RecordSourcesDocument,
} from "../api/generated";
import { query } from "../api/query";
import { Address } from "../ui/address";
import { Empty } from "../ui/empty";
import { Icon } from "../ui/icon";
import { Loaded } from "../ui/loaded";
import { CountPipe } from "../ui/pipes";
import { Prose } from "../ui/prose";
import { hasDetails, type Scope, sideBySide } from "./record";
import { RecordDetails } from "./record-details";
import { recordName } from "./tables";

const OUTCOMES: Record<Outcome, string> = {
  WON: "won",
  AGREED: "agrees",
  LOST: "lost",
  EMPTY: "is empty",
  OVERRIDDEN: "overridden",
};

/** One record: every source's value side by side, which won and why, and its details. */
@Component({
  selector: "cv-record-panel",
  imports: [CountPipe, Empty, Icon, Loaded, Prose, RecordDetails],
  templateUrl: "./record-panel.html",
  styleUrl: "./record-panel.css",
  host: {
    class: "card",
    role: "complementary",
    "aria-label": "Record",
    tabindex: "-1",
    "(keydown.escape)": "closed.emit()",
  },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class RecordPanel {
  readonly scope = input.required<Scope>();
  readonly record = input.required<string>();
  readonly attributes = input.required<readonly MasterAttributeFragment[]>();
  readonly datasets = input.required<readonly MasterDatasetFragment[]>();
  readonly closed = output();

  protected readonly icons = { Check, SearchX, X };
  protected readonly outcomes = OUTCOMES;
  protected readonly address = inject(Address);
  protected readonly reasons = this.address.text("reasons");
  protected readonly answer = query(RecordSourcesDocument, () => ({
    ...this.scope(),
    record: this.record(),
  }));
  protected readonly detailed = computed(() => this.datasets().filter(hasDetails));
  protected readonly shown = computed(() => {
    const record = this.answer.value()?.entity?.record;
    if (!record) return undefined;
    const values = record.cells.map(({ value }) => value);
    const name = recordName(this.attributes(), values, record.number);
    return { id: record.id, name, ...sideBySide(record.cells, this.datasets()) };
  });

  constructor() {
    const host = inject<ElementRef<HTMLElement>>(ElementRef).nativeElement;
    afterRenderEffect(() => {
      this.record();
      host.focus();
    });
  }
}
