import { effect, inject, Injectable, signal, untracked } from "@angular/core";
import { Router } from "@angular/router";
import { Activity } from "../api/activity";
import { Api } from "../api/api";
import { Connection } from "../api/connection";
import { Failure } from "../api/failure";
import { UploadDatasetDocument } from "../api/generated";
import { count } from "../ui/format";

const TASK = "uploads";

export interface Upload {
  readonly id: number;
  readonly entity: string;
  readonly file: File;
  readonly description: string;
  readonly stop: AbortController;
  /** How much has been sent. Undefined while it waits its turn. */
  readonly fraction?: number;
  readonly failure?: string;
}

/** Sends files one at a time, so that their drafts keep their order, whichever page is open. */
@Injectable({ providedIn: "root" })
export class Uploads {
  readonly all = signal<readonly Upload[]>([]);
  /** The entity whose datasets are on screen. That page lists its uploads, and the job indicator all others. */
  readonly watched = signal("");

  private readonly api = inject(Api);
  private readonly activity = inject(Activity);
  private readonly connection = inject(Connection);
  private readonly router = inject(Router);
  private queue = Promise.resolve();
  private added = 0;

  constructor() {
    addEventListener("beforeunload", (event) => this.unfinished().length > 0 && event.preventDefault());
    effect(() => {
      const [upload, ...waiting] = this.unfinished().filter(({ entity }) => entity !== this.watched());
      untracked(() => {
        if (!upload) return this.activity.dismiss(TASK);
        this.activity.show({
          id: TASK,
          title: `Upload ${upload.file.name}`,
          state: "running",
          detail: waiting.length > 0 ? `${count(waiting.length, "more file")} to follow` : undefined,
          fraction: upload.fraction,
          cancel: () => this.remove(upload),
        });
      });
    });
  }

  add(entity: string, files: readonly File[], description: string): void {
    for (const file of files) {
      const upload = { id: this.added++, entity, file, description, stop: new AbortController() };
      this.all.update((all) => [...all, upload]);
      this.queue = this.queue.then(() => this.send(upload, files.length === 1));
    }
  }

  retry(upload: Upload): void {
    this.remove(upload);
    this.add(upload.entity, [upload.file], upload.description);
  }

  /** Cancels it, if it is still under way. */
  remove({ id, stop }: Upload): void {
    stop.abort();
    this.all.update((all) => all.filter((upload) => upload.id !== id));
  }

  private unfinished(): Upload[] {
    return this.all().filter(({ failure }) => failure === undefined);
  }

  private async send(upload: Upload, isAlone: boolean): Promise<void> {
    const { entity, file, description, stop } = upload;
    const note = (change: Partial<Upload>): void =>
      this.all.update((all) =>
        all.map((other) => (other.id === upload.id ? { ...other, ...change } : other)),
      );
    try {
      await expectReadable(file);
      await this.connection.whenBack();
      note({ fraction: 0 });
      const { uploadDataset } = await this.api.upload(
        UploadDatasetDocument,
        { entity, file, description },
        { signal: stop.signal, onProgress: (fraction) => note({ fraction }) },
      );
      this.remove(upload);
      if (this.watched() !== entity) this.activity.confirm(`${file.name} is waiting for review`);
      else if (isAlone && this.unfinished().length === 0) {
        void this.router.navigate(["/entities", entity, "drafts", uploadDataset.id]);
      }
    } catch (error) {
      const { code, message } = Failure.from(error);
      note({ failure: message });
      if (code !== "CANCELLED" && this.watched() !== entity) {
        this.activity.show({
          id: `${TASK}-${upload.id}`,
          title: `Upload ${file.name}`,
          state: "failed",
          detail: message,
        });
      }
    }
    this.connection.refresh();
  }
}

/** A browser reports a dropped folder, or a file that has gone, as a lost connection once it is sent. */
export async function expectReadable(file: File): Promise<void> {
  try {
    await (file.size > 0 ? file.slice(0, 1) : file).arrayBuffer();
  } catch {
    throw new Failure("UNREADABLE_FILE", "It cannot be opened. If it is a folder, choose the files in it.");
  }
}
