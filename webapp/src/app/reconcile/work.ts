import { inject, Injectable, signal } from "@angular/core";
import { Router } from "@angular/router";
import { Activity, isUnfinished, type Task } from "../api/activity";
import { Api, type Operation } from "../api/api";
import { Connection } from "../api/connection";
import {
  ChooseSideDocument,
  CreateReconciliationDocument,
  DeleteReconciliationDocument,
  type JobStatusFragment,
  LoadSampleReconciliationsDocument,
  type ReadingInput,
  RenameReconciliationDocument,
  type Side,
  UploadSideDocument,
} from "../api/generated";
import { bytes } from "../ui/format";
import { Questions } from "../ui/question";

interface Named {
  readonly id: string;
  readonly name: string;
}

export interface SentFile {
  readonly file: File;
  readonly reading: ReadingInput;
}

/** A file on its way to a side. */
export interface Arrival {
  readonly file: File;
  /** The version of the side that it follows, or 0. */
  readonly after: number;
  readonly step: string;
  readonly fraction?: number | null;
  readonly cancel?: () => void;
}

/** Creates, feeds and deletes reconciliations, whichever page is open. */
@Injectable({ providedIn: "root" })
export class ReconcileWork {
  private readonly api = inject(Api);
  private readonly activity = inject(Activity);
  private readonly connection = inject(Connection);
  private readonly questions = inject(Questions);
  private readonly router = inject(Router);
  /** For each reconciliation, the ids of the jobs that this tab follows, oldest first. */
  private readonly jobs = signal<ReadonlyMap<string, readonly string[]>>(new Map());
  private readonly uploads = signal<ReadonlyMap<string, Arrival | undefined>>(new Map());

  private readonly sent = signal<ReadonlyMap<string, SentFile | undefined>>(new Map());

  constructor() {
    addEventListener("beforeunload", (event) => {
      if ([...this.uploads().values()].some((arrival) => arrival?.cancel)) event.preventDefault();
    });
  }

  /** The job that is running or, if none is, the latest. */
  taskOf(id: string): Task | undefined {
    const jobs = this.jobs().get(id) ?? [];
    const tasks = this.activity.tasks().filter((task) => jobs.includes(task.id));
    return tasks.find(({ state }) => state === "running") ?? tasks.find((task) => task.id === jobs.at(-1));
  }

  arrivalAt(id: string, side: Side): Arrival | undefined {
    return this.uploads().get(id + side);
  }

  /** The file that this tab last gave a side, which can be sent again to be read another way. */
  sentTo(id: string, side: Side): SentFile | undefined {
    return this.sent().get(id + side);
  }

  async choose(id: string, side: Side, dataset: string): Promise<void> {
    this.sent.update((all) => new Map(all).set(id + side, undefined));
    await this.run("Take the dataset", ChooseSideDocument, { id, side, dataset });
  }

  create(): void {
    void this.questions.ask({
      heading: "New reconciliation",
      field: { label: "Name", placeholder: "Such as Ledger against bank statement" },
      action: "Create",
      submit: async (name) => {
        const { id } = (await this.api.request(CreateReconciliationDocument, { name })).createReconciliation;
        await this.router.navigate(["/reconciliations", id]);
      },
    });
  }

  rename({ id, name }: Named): void {
    void this.questions.ask({
      heading: "Rename this reconciliation",
      field: { label: "Name", value: name },
      action: "Rename",
      submit: async (name) => {
        await this.api.request(RenameReconciliationDocument, { id, name });
        this.connection.refresh();
      },
    });
  }

  remove({ id, name }: Named): void {
    void this.questions.ask({
      heading: "Delete this reconciliation?",
      text: `\`${name}\` is deleted for good, with its files, rules, decisions and notes.`,
      action: "Delete",
      isDangerous: true,
      submit: async () => {
        await this.api.request(DeleteReconciliationDocument, { id });
        this.connection.refresh();
        await this.router.navigate(["/reconciliations"]);
        this.activity.confirm(`${name} is deleted`);
      },
    });
  }

  async loadSamples(): Promise<void> {
    const answer = await this.activity.change("Load the samples", LoadSampleReconciliationsDocument, {});
    if (answer?.jobs.length === 0) this.activity.confirm("The samples are here already");
    answer?.jobs.forEach((job) => void this.activity.follow(job));
  }

  /** Runs a mutation whose field is aliased `job`, and gives whether that job succeeded. */
  async run<Variables extends { id: string }>(
    title: string,
    operation: Operation<{ job: JobStatusFragment }, Variables>,
    variables: NoInfer<Variables>,
  ): Promise<boolean> {
    const answer = await this.activity.attempt(title, () => this.api.request(operation, variables));
    return answer !== undefined && this.follow(variables.id, answer.job);
  }

  async upload(id: string, side: Side, { file, reading }: SentFile, after: number): Promise<void> {
    this.sent.update((all) => new Map(all).set(id + side, { file, reading }));
    const stop = new AbortController();
    const show = (arrival?: Omit<Arrival, "file" | "after">): void =>
      this.uploads.update((all) => new Map(all).set(id + side, arrival && { file, after, ...arrival }));
    const onProgress = (fraction: number): void =>
      show({ step: `Uploading ${bytes(file.size)}`, fraction, cancel: () => stop.abort() });
    onProgress(0);
    const answer = await this.activity.attempt(`Upload ${file.name}`, () =>
      this.api.upload(UploadSideDocument, { id, side, file, reading }, { signal: stop.signal, onProgress }),
    );
    if (!answer) return show();
    show({ step: "Reading" });
    await this.follow(id, answer.job);
    show();
  }

  /** Shows a job from before a reload, or someone else's. */
  notice(id: string, job: JobStatusFragment | null): void {
    if (job && isUnfinished(job)) {
      this.note(id, job.id);
      this.activity.notice(job);
    }
  }

  private follow(id: string, job: JobStatusFragment): Promise<boolean> {
    this.note(id, job.id);
    return this.activity.follow(job);
  }

  private note(id: string, job: string): void {
    const known = this.jobs().get(id) ?? [];
    if (known.includes(job)) return;
    const before = this.taskOf(id);
    if (before?.state === "failed") this.activity.dismiss(before.id);
    this.jobs.update((jobs) => new Map(jobs).set(id, [...known, job]));
  }
}
