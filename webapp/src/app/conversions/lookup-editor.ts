import { DIALOG_DATA, DialogRef } from "@angular/cdk/dialog";
import { ChangeDetectionStrategy, Component, computed, inject, signal } from "@angular/core";
import { Database, Upload, X } from "lucide";
import { Api } from "../api/api";
import { Failure } from "../api/failure";
import { LookupColumnsDocument, LookupTableDocument, ReadLookupTableDocument } from "../api/generated";
import { query } from "../api/query";
import { DatasetPicker } from "../datasets/dataset-picker";
import { Bar } from "../ui/bar";
import { ColumnChoice } from "../ui/column-choice";
import { Icon } from "../ui/icon";
import { CountPipe } from "../ui/pipes";
import { Popover } from "../ui/popover";
import { Prose } from "../ui/prose";
import { SearchBox } from "../ui/search-box";
import { contains } from "../ui/text";
import type { Conversion, LookupValues } from "./conversion";

/** A longer table is narrowed by its search box. */
const MOST_SHOWN = 100;

type Entry = readonly [from: string, to: string];

/** A dialog for what each value stands for: typed, read from a file, or taken from a dataset. */
@Component({
  selector: "cv-lookup-editor",
  imports: [Bar, ColumnChoice, CountPipe, DatasetPicker, Icon, Popover, Prose, SearchBox],
  templateUrl: "./lookup-editor.html",
  styles: `
    .dialog {
      --gap: var(--s2);
      width: min(620px, 92vw);
    }
    .line {
      display: grid;
      grid-template-columns: minmax(0, 1fr) minmax(0, 1fr) 64px;
      align-items: center;
      gap: var(--s2);
    }
    .scroll {
      --control: 28px;
      --gap: var(--s1);
      max-height: 280px;
    }
    .source {
      padding: var(--s3);
      border-radius: var(--radius);
      background: var(--sunken);
    }
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class LookupEditor {
  protected readonly icons = { Database, Upload, X };
  protected readonly dialog = inject<DialogRef<LookupValues>>(DialogRef);
  private readonly api = inject(Api);

  protected readonly entries = signal<readonly Entry[]>(Object.entries(inject<LookupValues>(DIALOG_DATA)));
  protected readonly search = signal("");
  protected readonly found = computed(() =>
    this.entries().filter((entry) => entry.some((text) => contains(text, this.search()))),
  );
  protected readonly shown = computed(() => this.found().slice(0, MOST_SHOWN));
  protected readonly isBusy = signal(false);
  protected readonly failure = signal("");

  protected readonly source = signal<{ name: string; id?: string; file?: File } | undefined>(undefined);
  protected readonly from = signal("");
  protected readonly to = signal("");
  private readonly answer = query(LookupColumnsDocument, () => {
    const dataset = this.source()?.id;
    return dataset ? { dataset } : undefined;
  });
  protected readonly columns = computed(() => this.answer.value()?.dataset?.columns.nodes ?? []);

  protected add(from: HTMLInputElement, to: HTMLInputElement): void {
    if (from.value === "") return;
    const entry: Entry = [from.value, to.value];
    this.entries.update((entries) => [entry, ...entries.filter(([known]) => known !== entry[0])]);
    from.value = to.value = "";
    from.focus();
  }

  protected change(from: string, to: string): void {
    this.entries.update((entries) => entries.map((entry) => (entry[0] === from ? [from, to] : entry)));
  }

  protected remove(from: string): void {
    this.entries.update((entries) => entries.filter(([known]) => known !== from));
  }

  protected use(source: { name: string; id?: string; file?: File }): void {
    this.source.set(source);
    this.from.set("");
    this.to.set("");
  }

  protected useFile(file: File | undefined): void {
    if (!file) return;
    this.use({ name: file.name, file });
    void this.read();
  }

  protected async read(): Promise<void> {
    const [source, from, to] = [this.source(), this.from(), this.to()];
    if (!source) return;
    this.isBusy.set(true);
    this.failure.set("");
    try {
      const { lookup } = await (source.file
        ? this.api.upload(ReadLookupTableDocument, { file: source.file, from: from || null, to: to || null })
        : this.api.request(LookupTableDocument, { dataset: source.id ?? "", from, to }));
      this.entries.set(Object.entries((lookup as Conversion).values ?? {}));
    } catch (error) {
      this.failure.set(Failure.from(error).message);
    }
    this.isBusy.set(false);
  }

  protected done(): void {
    this.dialog.close(Object.fromEntries(this.entries()));
  }
}
