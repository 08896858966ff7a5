import { inject, Injectable, signal } from "@angular/core";
import { Api, type Operation } from "./api";
import { Connection } from "./connection";
import { Failure } from "./failure";
import { CancelJobDocument, JobProgressDocument, type JobStatusFragment } from "./generated";

const SHOWN_MILLISECONDS = 3500;

/** Something that the app is doing, or has just done. A failed task stays until it is dismissed. */
export interface Task {
  readonly id: string;
  readonly title: string;
  readonly state: "running" | "done" | "failed";
  readonly detail?: string;
  readonly fraction?: number | null;
  readonly cancel?: () => void;
}

export const isUnfinished = (job: Pick<JobStatusFragment, "state">): boolean =>
  job.state === "QUEUED" || job.state === "RUNNING";

/** Carries out changes, jobs and downloads, and keeps the list that the job indicator shows. */
@Injectable({ providedIn: "root" })
export class Activity {
  readonly tasks = signal<readonly Task[]>([]);
  /** The id of a task whose progress and failure the open page shows, so that the indicator need not. */
  readonly onPage = signal("");

  private readonly api = inject(Api);
  private readonly connection = inject(Connection);
  private readonly followed = new Map<string, Promise<boolean>>();
  /** The jobs whose progress and outcome a page shows by itself. */
  private readonly claimed = new Set<string>();

  /** Runs a mutation, and then every query again. If it fails, says so under `title` and gives undefined. */
  async change<Data, Variables>(
    title: string,
    operation: Operation<Data, Variables>,
    variables: NoInfer<Variables>,
  ): Promise<Data | undefined> {
    const data = await this.attempt(title, () => this.api.request(operation, variables));
    this.connection.refresh();
    return data;
  }

  /** Runs a mutation whose field is aliased `job`, and gives whether that job succeeded. */
  async run<Variables>(
    title: string,
    operation: Operation<{ job: JobStatusFragment }, Variables>,
    variables: NoInfer<Variables>,
  ): Promise<boolean> {
    const data = await this.attempt(title, () => this.api.request(operation, variables));
    return data !== undefined && this.follow(data.job);
  }

  /** Shows a job until it ends, through a lost connection too, and gives whether it succeeded. */
  follow(job: JobStatusFragment): Promise<boolean> {
    const outcome = this.followed.get(job.id) ?? this.watch(job);
    this.followed.set(job.id, outcome);
    return outcome;
  }

  /**
   * Waits for a job that the caller shows by itself, and gives the version of the master that has its change.
   * It rejects with the job's failure, where the methods above report theirs.
   */
  async outcome(first: JobStatusFragment, onProgress?: (job: JobStatusFragment) => void): Promise<number> {
    this.claimed.add(first.id);
    this.dismiss(first.id);
    let job: JobStatusFragment | undefined = first;
    try {
      while (job && isUnfinished(job)) {
        onProgress?.(job);
        job = await this.poll(first.id);
      }
    } finally {
      this.connection.refresh();
    }
    if (job?.state === "SUCCEEDED") return job.version ?? 0;
    throw new Failure(job?.error?.code ?? "NOT_FOUND", job?.error?.message ?? "Its entity has been deleted");
  }

  /** The same for a mutation whose field is aliased `job`. */
  async carryOut<Variables>(
    operation: Operation<{ job: JobStatusFragment }, Variables>,
    variables: NoInfer<Variables>,
  ): Promise<number> {
    return this.outcome((await this.api.request(operation, variables)).job);
  }

  /** Shows a job that was found running, unless it analyses a draft or a page shows it already. */
  notice(job: JobStatusFragment): void {
    if (isUnfinished(job) && job.kind !== "ANALYSE" && !this.claimed.has(job.id)) void this.follow(job);
  }

  /** Saves an `exportUrl` or a `downloadUrl` under the name that the server gives it. */
  async download(path: string): Promise<void> {
    const stop = new AbortController();
    const task = { id: path, title: "Download" };
    this.show({ ...task, state: "running", detail: "Preparing the file", cancel: () => stop.abort() });
    const response = await this.attempt(task.title, () => this.api.download(path, { signal: stop.signal }));
    this.dismiss(path);
    if (response?.body) saveFile(savedName(response.headers.get("Content-Disposition") ?? ""), response.body);
  }

  cancel(job: string, title: string): void {
    void this.change(`Cancel “${title}”`, CancelJobDocument, { id: job });
  }

  /** Says that something is done. */
  confirm(title: string): void {
    this.show({ id: title, title, state: "done" });
  }

  /** Adds a task, or replaces the one with its id. */
  show(task: Task): void {
    if (this.claimed.has(task.id)) return;
    this.tasks.update((tasks) =>
      tasks.some(({ id }) => id === task.id)
        ? tasks.map((shown) => (shown.id === task.id ? task : shown))
        : [...tasks, task],
    );
    if (task.state === "done") setTimeout(() => this.dismiss(task.id), SHOWN_MILLISECONDS);
  }

  dismiss(id: string): void {
    this.tasks.update((tasks) => tasks.filter((task) => task.id !== id));
  }

  /** Does some work. If it fails, says so under `title` and gives undefined. */
  async attempt<Result>(title: string, work: () => Promise<Result>): Promise<Result | undefined> {
    try {
      this.dismiss(title);
      return await work();
    } catch (error) {
      const { code, message } = Failure.from(error);
      if (code !== "CANCELLED") this.show({ id: title, title, state: "failed", detail: message });
      return undefined;
    }
  }

  private async watch(first: JobStatusFragment): Promise<boolean> {
    const { id, description: title } = first;
    const cancel = (): void => this.cancel(id, title);
    let job: JobStatusFragment | undefined = first;
    // Trying again takes the place of the earlier failure.
    this.tasks.update((tasks) => tasks.filter((task) => task.state !== "failed" || task.title !== title));
    while (job && isUnfinished(job)) {
      const detail = job.progress.step || (job.state === "QUEUED" ? "Waiting to start" : "Working");
      this.show({ id, title, state: "running", detail, fraction: job.progress.fraction, cancel });
      job = await this.attempt(title, () => this.poll(id));
    }
    if (!job) this.dismiss(id);
    else if (job.state === "FAILED") this.show({ id, title, state: "failed", detail: job.error?.message });
    else this.show({ id, title, state: "done", detail: job.state === "CANCELLED" ? "Cancelled" : undefined });
    this.connection.refresh();
    return job?.state === "SUCCEEDED";
  }

  /** A job outlives a restart of the server, so a lost connection is waited out. */
  private async poll(id: string): Promise<JobStatusFragment | undefined> {
    for (;;) {
      try {
        return (await this.api.request(JobProgressDocument, { id })).job?.finished;
      } catch (error) {
        if (Failure.from(error).code !== "UNAVAILABLE") throw error;
        await this.connection.whenBack();
      }
    }
  }
}

/** Hands a file to the browser's downloads. */
export function saveFile(name: string, content: Blob): void {
  const link = document.createElement("a");
  link.download = name;
  link.href = URL.createObjectURL(content);
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** The server always writes the name as RFC 8187 has it. */
function savedName(disposition: string): string {
  return decodeURIComponent(/filename\*=UTF-8''([^;]+)/i.exec(disposition)?.[1] ?? "download");
}
