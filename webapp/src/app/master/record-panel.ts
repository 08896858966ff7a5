import { CdkMenu, CdkMenuItem, CdkMenuTrigger } from "@angular/cdk/menu";
import {
  afterRenderEffect,
  ChangeDetectionStrategy,
  Component,
  computed,
  ElementRef,
  inject,
  input,
  output,
  signal,
  untracked,
} from "@angular/core";
import {
  Check,
  ChevronDown,
  ChevronRight,
  CornerDownRight,
  Ellipsis,
  Merge,
  Pencil,
  SearchX,
  Split,
  X,
} from "lucide";
import { Access } from "../api/access";
import {
  type CellSourceFragment,
  type MasterAttributeFragment,
  type MasterDatasetFragment,
  RecordSourcesDocument,
} from "../api/generated";
import { query } from "../api/query";
import { RelatedRecords } from "../relationships/related-records";
import { Address } from "../ui/address";
import { Empty } from "../ui/empty";
import { Icon } from "../ui/icon";
import { Loaded } from "../ui/loaded";
import { CountPipe } from "../ui/pipes";
import { Prose } from "../ui/prose";
import { CellSources } from "./cell-sources";
import { EditNote } from "./edit-note";
import { fitSideBySide, hasDetails, OUTCOMES, type Scope, sideBySide } from "./record";
import { RecordDetails } from "./record-details";
import { RecordEditor } from "./record-editor";
import { recordName } from "./tables";

/** Each is a query and a grid of its own. */
const DETAILS_AT_ONCE = 5;

/** One record: every source's value side by side, which won and why, and its details. */
@Component({
  selector: "cv-record-panel",
  imports: [
    CdkMenu,
    CdkMenuItem,
    CdkMenuTrigger,
    CellSources,
    CountPipe,
    EditNote,
    Empty,
    Icon,
    Loaded,
    Prose,
    RecordDetails,
    RelatedRecords,
  ],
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
  /** An earlier master can only be read. */
  readonly isCurrent = input.required<boolean>();
  readonly closed = output();

  protected readonly icons = {
    Check,
    ChevronDown,
    ChevronRight,
    CornerDownRight,
    Ellipsis,
    Merge,
    Pencil,
    SearchX,
    Split,
    X,
  };
  protected readonly editor = inject(RecordEditor);
  private readonly access = inject(Access);
  protected readonly isEditable = computed(() => this.isCurrent() && this.access.canWrite());
  protected readonly outcomes = OUTCOMES;
  protected readonly address = inject(Address);
  protected readonly reasons = this.address.text("reasons");
  protected readonly isSideBySide = computed(() => fitSideBySide(this.datasets()));
  /** Otherwise: the attribute whose sources are listed. */
  protected readonly listed = this.address.text("sources");
  protected readonly DETAILS_AT_ONCE = DETAILS_AT_ONCE;
  protected readonly mostDetails = signal(DETAILS_AT_ONCE);
  protected readonly answer = query(RecordSourcesDocument, () => ({
    ...this.scope(),
    record: this.record(),
    withSources: this.isSideBySide(),
  }));
  protected readonly detailed = computed(() => this.datasets().filter(hasDetails));
  protected readonly shown = computed(() => {
    const record = this.answer.value()?.entity?.record;
    if (!record) return undefined;
    const values = record.cells.map(({ value }) => value);
    const name = recordName(this.attributes(), values, record.number);
    const subject = { entity: this.scope().entity, record: record.id, name };
    return { id: record.id, name, subject, ...sideBySide(record, this.datasets()) };
  });
  /** Whether the id that was asked for is that of a record which was merged into the one that came. */
  protected readonly isRedirected = computed(() => {
    const record = this.answer.value()?.entity?.record;
    return !!record && record.id !== untracked(this.record);
  });

  constructor() {
    const host = inject<ElementRef<HTMLElement>>(ElementRef).nativeElement;
    afterRenderEffect(() => {
      this.record();
      host.focus();
    });
  }

  protected isCorrected(sources: readonly CellSourceFragment[]): boolean {
    return sources.some(({ correction }) => correction);
  }

  protected merge(): void {
    const { id = this.record(), name } = this.shown() ?? {};
    this.editor.merge({ entity: this.scope().entity, record: id, name, attributes: this.attributes() });
  }
}
