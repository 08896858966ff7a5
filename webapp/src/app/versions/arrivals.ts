import { inject, Injectable, signal } from "@angular/core";
import { Router } from "@angular/router";
import { Activity, type Task } from "../api/activity";
import { Api } from "../api/api";
import { Connection } from "../api/connection";
import { Failure } from "../api/failure";
import {
  type ReadingInput,
  UploadVersionDocument,
  type UploadVersionMutationVariables,
  DraftNamesDocument,
} from "../api/generated";
import { expectReadable } from "../datasets/uploads";
import { Questions } from "../ui/question";

/** A dataset, and the entity that has it. */
export interface Feed {
  readonly entity: string;
  readonly id: string;
}

/** Takes in datasets' next versions one at a time, in order, whichever page is open. */
@Injectable({ providedIn: "root" })
export class Arrivals {
  /** The datasets whose latest version came just now, and has yet to be seen. */
  readonly news = signal<readonly Feed[]>([]);

  private readonly api = inject(Api);
  private readonly activity = inject(Activity);
  private readonly connection = inject(Connection);
  private readonly questions = inject(Questions);
  private readonly router = inject(Router);
  private queue = Promise.resolve();
  private added = 0;
  private unsent = 0;

  constructor() {
    addEventListener("beforeunload", (event) => this.unsent > 0 && event.preventDefault());
  }

  send(feed: Feed, file: File, reading?: ReadingInput): void {
    const task = { id: `version-${this.added++}`, title: `Take in ${file.name}` };
    const [stop, page] = [new AbortController(), location.pathname];
    const cancel = (): void => {
      stop.abort();
      this.activity.dismiss(task.id);
    };
    this.unsent++;
    this.activity.show({ ...task, state: "running", detail: "Waiting to be uploaded", cancel });
    this.queue = this.queue.then(async () => {
      try {
        await this.takeIn(
          { dataset: feed.id, file, reading },
          { ...task, state: "running", cancel },
          stop.signal,
        );
        this.activity.show({ ...task, state: "done" });
        this.announce(feed);
      } catch (error) {
        const { code, message } = Failure.from(error);
        const draft = code === "NEEDS_REVIEW" ? await this.draftOf(feed, file) : undefined;
        if (code === "CANCELLED") this.activity.dismiss(task.id);
        else if (!reading && message.includes("reading.setAsideBadRows")) {
          this.activity.dismiss(task.id);
          void this.offerToSetAside(feed, file, message);
        } else if (!draft) this.activity.show({ ...task, state: "failed", detail: message });
        else {
          this.activity.show({ id: task.id, title: `${file.name} is waiting for review`, state: "done" });
          // Someone who has gone on to other work is not taken away from it.
          if (this.unsent === 0 && location.pathname === page)
            void this.router.navigate(["/entities", feed.entity, "drafts", draft]);
        }
      }
    });
  }

  announce(feed: Feed): void {
    this.forget(feed);
    this.news.update((news) => [...news, feed]);
  }

  forget({ id }: Feed): void {
    this.news.update((news) => news.filter((feed) => feed.id !== id));
  }

  private async takeIn(
    variables: UploadVersionMutationVariables,
    task: Task,
    signal: AbortSignal,
  ): Promise<void> {
    const onProgress = (fraction: number): void =>
      this.activity.show(
        fraction < 1 ? { ...task, detail: "Uploading", fraction } : { ...task, detail: "Storing the file" },
      );
    const { job } = await expectReadable(variables.file)
      .then(() => this.connection.whenBack())
      .then(() => this.api.upload(UploadVersionDocument, variables, { signal, onProgress }))
      .finally(() => this.unsent--);
    const cancel = (): void => this.activity.cancel(job.id, task.title);
    await this.activity.outcome(job, ({ progress: { step, fraction } }) =>
      this.activity.show({ ...task, detail: step || "Waiting to start", fraction, cancel }),
    );
  }

  /** A file that cannot be read leaves no draft on whose page this could be chosen. */
  private async offerToSetAside(feed: Feed, file: File, cause: string): Promise<void> {
    const isSure = await this.questions.confirm({
      heading: "This file has broken rows",
      text: `${cause}. Rows that are set aside stay out of the master, and are listed under the dataset's Rejects.`,
      action: "Set broken rows aside",
    });
    if (isSure) this.send(feed, file, { setAsideBadRows: true });
  }

  private async draftOf({ entity, id }: Feed, file: File): Promise<string | undefined> {
    const answer = await this.api.request(DraftNamesDocument, { entity }).catch(() => null);
    const drafts = answer?.entity?.drafts.nodes.filter((of) => of.isVersion && of.datasetId === id) ?? [];
    return (drafts.find(({ fileName }) => fileName === file.name) ?? drafts[0])?.id;
  }
}
