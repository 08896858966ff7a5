import { ApplicationRef, computed, inject, type Signal, signal } from "@angular/core";
import type { Table } from "./table";

export interface Place {
  readonly row: number;
  readonly column: number;
}

const PAGE_ROWS = 10;

/** Where a key takes the cursor, if it is one that moves it. The place may lie outside the table. */
export function moved(
  { row, column }: Place,
  { key, ctrlKey, metaKey }: Pick<KeyboardEvent, "key" | "ctrlKey" | "metaKey">,
): Place | undefined {
  const step = ctrlKey || metaKey ? Infinity : 1;
  const places: Record<string, Place> = {
    ArrowUp: { row: row - step, column },
    ArrowDown: { row: row + step, column },
    ArrowLeft: { row, column: column - step },
    ArrowRight: { row, column: column + step },
    PageUp: { row: row - PAGE_ROWS, column },
    PageDown: { row: row + PAGE_ROWS, column },
    Home: { row: step > 1 ? 0 : row, column: 0 },
    End: { row: step > 1 ? Infinity : row, column: Infinity },
  };
  return places[key];
}

const within = (position: number, length: number): number => Math.max(Math.min(position, length - 1), 0);

/** A sheet's current cell and its editor, which behave as a spreadsheet's do. Create it where `inject` may be called. */
export class CellCursor {
  private readonly app = inject(ApplicationRef);
  private readonly wanted = signal<Place | undefined>(undefined);
  /** `isTyped` is for an editor that a character opened, which the arrow keys leave. */
  private readonly editor = signal<{ table: Table; text: string; isTyped: boolean } | undefined>(undefined);
  private body: () => HTMLTableSectionElement | null | undefined = () => undefined;

  /** The table to show. It holds still under an open editor, so that no new answer moves the cell away. */
  readonly table = computed(() => this.editor()?.table ?? this.latest());
  /** What the open editor started with. */
  readonly typed = computed(() => this.editor()?.text);
  /** Whether a person has been to any cell yet. */
  readonly isPlaced = computed(() => this.wanted() !== undefined);
  readonly place = computed((): Place => {
    const { rows = [], columns = [] } = this.table() ?? {};
    const { row = 0, column = 0 } = this.wanted() ?? {};
    return { row: within(row, rows.length), column: within(column, columns.length) };
  });
  readonly row = computed(() => (this.isPlaced() ? this.table()?.rows[this.place().row] : undefined));
  readonly cell = computed(() => this.row()?.cells[this.place().column]);

  constructor(
    private readonly latest: Signal<Table | undefined>,
    readonly isReadOnly: Signal<boolean>,
    /** Told the current cell's row and new value. */
    private readonly onChange: (row: string, value: string) => void,
  ) {}

  attach(body: () => HTMLTableSectionElement | null | undefined): void {
    this.body = body;
  }

  /** Gives the focus to a cell, or to the nearest that is drawn. */
  goTo({ row, column }: Place = this.place()): void {
    const rows = this.body()?.rows;
    const cells = rows?.[within(row, rows.length)]?.cells;
    const cell = cells?.[within(column, cells.length)];
    cell?.focus({ preventScroll: true });
    cell?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  /** Opens the editor on the current cell, with `text` in place of its value. */
  edit(text?: string): void {
    const [table, cell] = [this.table(), this.cell()];
    if (!table || !cell || this.isReadOnly() || this.editor()) return;
    this.editor.set({ table, text: text ?? cell.value ?? "", isTyped: text !== undefined });
    // Drawn at once, or a quick typist's next key would miss it.
    this.app.tick();
    const box = this.box();
    box?.focus();
    box?.setSelectionRange(box.value.length, box.value.length);
  }

  follow({ target }: Event): void {
    if (target instanceof HTMLTableCellElement && target.parentElement instanceof HTMLTableRowElement)
      this.wanted.set({ row: target.parentElement.sectionRowIndex, column: target.cellIndex });
  }

  open({ target }: Event): void {
    if (target instanceof Element && target.closest("td")) this.edit();
  }

  press(event: KeyboardEvent): void {
    if (event.isComposing) return;
    if (this.editor() ? this.pressInEditor(event) : this.pressOnCell(event)) event.preventDefault();
  }

  /** Another window taking the focus leaves the editor open. */
  leave(): void {
    if (document.activeElement !== this.box()) this.close(true);
  }

  /** What is pasted opens the editor, so that it is seen before it is saved. */
  paste(event: ClipboardEvent): void {
    if (this.editor()) return;
    event.preventDefault();
    this.edit(event.clipboardData?.getData("text/plain").replace(/\r?\n$/, ""));
  }

  copy(event: ClipboardEvent): void {
    if (this.editor() || getSelection()?.isCollapsed === false) return;
    event.preventDefault();
    event.clipboardData?.setData("text/plain", this.cell()?.value ?? "");
  }

  private pressOnCell(event: KeyboardEvent): boolean {
    const { key, ctrlKey, metaKey, altKey } = event;
    const to = altKey ? undefined : moved(this.place(), event);
    // AltGr, which types characters, comes as Ctrl with Alt.
    const isCharacter = [...key].length === 1 && !metaKey && (!ctrlKey || altKey);
    if (to) this.goTo(to);
    else if (key === "Enter" || key === "F2") this.edit();
    else if (key === "Backspace") this.edit("");
    else if (key === "Delete") this.change("");
    else if (isCharacter) this.edit(key);
    else {
      // An accent or an input method has no character yet, and goes on in the editor.
      if (key === "Dead" || key === "Process") this.edit("");
      return false;
    }
    return true;
  }

  private pressInEditor(event: KeyboardEvent): boolean {
    const { key, shiftKey, altKey } = event;
    const { row, column } = this.place();
    const step = shiftKey ? -1 : 1;
    const box = this.box();
    if (key === "Enter" && altKey) {
      box?.setRangeText("\n", box.selectionStart, box.selectionEnd, "end");
      return true;
    }
    const exits: Record<string, Place> = {
      Escape: { row, column },
      Enter: { row: row + step, column },
      Tab: { row, column: column + step },
    };
    const isArrowOut = this.editor()?.isTyped && key.startsWith("Arrow") && !shiftKey;
    const to = isArrowOut ? moved({ row, column }, event) : exits[key];
    if (!to) return false;
    this.close(key !== "Escape");
    this.goTo(to);
    this.app.tick();
    return true;
  }

  private close(isKept: boolean): void {
    const text = this.box()?.value;
    if (!this.editor()) return;
    if (isKept && text !== undefined) this.change(text);
    this.editor.set(undefined);
  }

  private change(text: string): void {
    const [row, cell] = [this.row(), this.cell()];
    if (!row || !cell || this.isReadOnly()) return;
    // A text box has only one kind of line end.
    const isSame = text === (cell.value ?? "").replace(/\r\n?/g, "\n");
    if (!isSame || cell.state === "refused") this.onChange(row.id, text);
  }

  private box(): HTMLTextAreaElement | null | undefined {
    return this.body()?.querySelector("textarea");
  }
}
