import { Dialog } from "@angular/cdk/dialog";
import { CdkMenu, CdkMenuItem, CdkMenuTrigger } from "@angular/cdk/menu";
import {
  afterRenderEffect,
  ChangeDetectionStrategy,
  Component,
  computed,
  effect,
  inject,
  input,
  signal,
  untracked,
} from "@angular/core";
import { CircleAlert, Columns3, FileSpreadsheet, PencilLine, Rows3, Undo2 } from "lucide";
import { Access } from "../api/access";
import {
  type RowChange,
  type Signature,
  type WorkingColumnFragment,
  WorkingRowsDocument,
} from "../api/generated";
import { query } from "../api/query";
import { CellCursor } from "../grid/cell-cursor";
import { DataGrid } from "../grid/data-grid";
import { GridView } from "../grid/grid-view";
import { Address } from "../ui/address";
import { Icon } from "../ui/icon";
import { CountPipe } from "../ui/pipes";
import { Prose } from "../ui/prose";
import { type Question, Questions } from "../ui/question";
import { SignatureButton, Signer } from "../ui/signature";
import { type NewRow, NewRowDialog } from "./new-row-dialog";
import { RowEditors } from "./row-editor";
import { WorkingCopyDialog } from "./working-copy-dialog";
import { type Change, rowName, workingTable } from "./working-table";

/** A dataset's rows as they are merged, in a grid that edits them. */
@Component({
  selector: "cv-working-rows",
  imports: [CdkMenu, CdkMenuItem, CdkMenuTrigger, CountPipe, DataGrid, Icon, Prose, SignatureButton],
  templateUrl: "./working-rows.html",
  styleUrl: "./working-rows.css",
  host: { "(document:keydown)": "press($event)", "(window:beforeunload)": "warn($event)" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class WorkingRows {
  readonly entity = input.required<string>();
  readonly id = input.required<string>();

  protected readonly icons = { CircleAlert, Columns3, FileSpreadsheet, PencilLine, Rows3, Undo2 };
  private readonly access = inject(Access);
  private readonly dialog = inject(Dialog);
  private readonly editors = inject(RowEditors);
  private readonly questions = inject(Questions);
  private readonly signer = inject(Signer);

  protected readonly view = new GridView();
  protected readonly edited = inject(Address).text("edited");
  protected readonly note = signal("");
  protected readonly isReadOnly = computed(() => !this.access.canWrite());
  protected readonly answer = query(WorkingRowsDocument, () => ({
    id: this.id(),
    search: this.view.search(),
    edited: this.edited() !== "",
    ...this.view.window(),
  }));
  private readonly feed = computed(() => ({ entity: this.entity(), id: this.id() }));
  private readonly working = computed(() => this.answer.value()?.dataset);
  protected readonly editor = computed(() => this.editors.of(this.feed()));
  private readonly table = computed(() => {
    const working = this.working();
    return working ? workingTable(working, this.editor().changes()) : undefined;
  });

  protected readonly cursor = new CellCursor(this.table, this.isReadOnly, (row, value) =>
    this.setCell(row, value),
  );
  protected readonly column = computed(() => {
    const name = this.cursor.row() && this.cursor.table()?.columns[this.cursor.place().column]?.name;
    return this.working()?.columns.nodes.find((column) => column.name === name);
  });
  protected readonly rowName = computed(() => {
    const [working, row] = [this.working(), this.cursor.row()];
    return working && row ? rowName(working, row.id) : "";
  });
  /** A new row or column: whether the grid has it yet, and how to bring it into view. */
  private readonly awaited = signal<{ isThere: () => boolean; show: () => void } | undefined>(undefined);

  constructor() {
    effect((onCleanup) => {
      const editor = this.editor();
      editor.isWatched = true;
      onCleanup(() => (editor.isWatched = false));
    });
    effect(() => {
      const shown = this.working()?.entity.version ?? 0;
      untracked(this.editor).forget(({ version = Infinity }) => version <= shown);
    });
    afterRenderEffect(() => {
      const awaited = this.awaited();
      if (!awaited?.isThere() || this.answer.isLoading()) return;
      this.awaited.set(undefined);
      untracked(awaited.show);
    });
  }

  protected press(event: KeyboardEvent): void {
    const isUndo =
      (event.ctrlKey || event.metaKey) && !event.shiftKey && !event.altKey && event.key.toLowerCase() === "z";
    // A text box has an undo of its own.
    const isElsewhere =
      event.target instanceof Element && event.target.closest("input, textarea, .cdk-overlay-container");
    if (!isUndo || isElsewhere || event.repeat || this.isReadOnly()) return;
    event.preventDefault();
    this.editor().undo();
  }

  protected warn(event: Event): void {
    if (this.cursor.typed() !== undefined) event.preventDefault();
  }

  protected discard(refused: Change): void {
    this.editor().forget((change) => change === refused);
    this.cursor.goTo();
  }

  /** Where a refused change's cell is, if it is on this page. */
  protected placeOf({ change: { setCell } }: Change): { row: number; column: number } | undefined {
    const row = this.cursor.table()?.rows.findIndex(({ id }) => id === setCell?.row) ?? -1;
    const column = this.working()?.columns.nodes.findIndex(({ id }) => id === setCell?.column) ?? -1;
    return row < 0 || column < 0 ? undefined : { row, column };
  }

  protected addRow(): void {
    const columns = this.working()?.columns.nodes ?? [];
    const data: NewRow = {
      columns,
      note: this.note(),
      submit: async (insertRow, signature) => {
        const version = await this.editor().send({ insertRow }, signature);
        if (this.view.search()) this.view.setSearch("");
        this.awaited.set({
          isThere: () => this.shows(version) && !this.view.search(),
          show: () => this.showLastRow(),
        });
      },
    };
    this.dialog.open(NewRowDialog, { data, ariaLabel: "Add a row" });
  }

  protected deleteRow(): void {
    const row = this.cursor.row();
    if (row) this.editor().add({ deleteRow: row.id }, `Delete \`${this.rowName()}\``, this.signature());
    // A menu gives the focus back to its button as it closes.
    setTimeout(() => this.cursor.goTo());
  }

  protected addColumn(): void {
    const after = this.column();
    const { row, column } = this.cursor.place();
    void this.ask(
      {
        heading: "Add a column",
        text: `It comes ${after ? `after \`${after.name}\`` : "last"}, empty, and is added to later versions too.`,
        field: { label: "Name" },
        action: "Add",
      },
      (name) => ({ insertColumn: { name, after: after?.id } }),
      () => this.cursor.goTo({ row, column: after ? column + 1 : Infinity }),
    );
  }

  protected renameColumn({ id, name }: WorkingColumnFragment): void {
    const text = "Its attribute in the master keeps its name.";
    void this.ask(
      { heading: "Rename the column", text, field: { label: "Name", value: name }, action: "Rename" },
      (name) => ({ renameColumn: { column: id, name } }),
    );
  }

  protected deleteColumn({ id, name }: WorkingColumnFragment): void {
    const text = `\`${name}\` is left out of this version and all later ones. The source keeps it, so this can be undone.`;
    void this.ask({ heading: "Delete this column?", text, action: "Delete", isDangerous: true }, () => ({
      deleteColumn: id,
    }));
  }

  protected openWorkingCopy(): void {
    this.dialog.open(WorkingCopyDialog, { data: this.feed(), ariaLabel: "Working copy" });
  }

  private async ask(
    question: Question,
    change: (text: string) => RowChange,
    show = () => this.cursor.goTo(),
  ): Promise<void> {
    let version = 0;
    const submit = async (text: string): Promise<void> => {
      version = await this.editor().send(change(text), this.signature());
    };
    if (await this.questions.confirm({ ...question, submit }))
      this.awaited.set({ isThere: () => this.shows(version), show });
  }

  /** A new row comes last, which may be on another page. */
  private showLastRow(): void {
    const page = Math.max(Math.ceil((this.working()?.workingRows.totalCount ?? 0) / this.view.size()), 1);
    this.view.setPage(page);
    this.awaited.set({
      isThere: () => this.view.page() === page,
      show: () => this.cursor.goTo({ row: Infinity, column: 0 }),
    });
  }

  private shows(version: number): boolean {
    return (this.working()?.entity.version ?? 0) >= version;
  }

  private setCell(row: string, value: string): void {
    const column = this.column();
    if (!column) return;
    const title = `Change \`${column.name}\` of \`${this.rowName()}\``;
    this.editor().add({ setCell: { row, column: column.id, value } }, title, this.signature());
  }

  private signature(): Signature {
    return this.signer.sign(this.note());
  }
}
