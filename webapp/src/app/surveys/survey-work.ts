import { inject, Injectable, signal } from "@angular/core";
import { Router } from "@angular/router";
import { Activity, isUnfinished, type Task } from "../api/activity";
import { Api } from "../api/api";
import { Connection } from "../api/connection";
import { Failure } from "../api/failure";
import {
  AddSurveyFilesDocument,
  CreateSurveyDocument,
  DeleteSurveyDocument,
  type JobStatusFragment,
  RemoveSurveyFilesDocument,
  ReplaceSurveyFilesDocument,
  RunSurveyDocument,
  SurveyPathsDocument,
} from "../api/generated";
import { expectReadable } from "../datasets/uploads";
import { firstFew } from "../findings/tables";
import { bytes, count } from "../ui/format";
import { Questions } from "../ui/question";
import { batchesOf, type Estate, type PathedFile, sizeOf } from "./estate";

/** Paths of the greatest length still fit in one request. */
const REMOVED_AT_ONCE = 1000;

interface Survey {
  readonly id: string;
  readonly name: string;
}

const inWords = ({ files, zip }: Estate): string =>
  `${zip ? `\`${zip.name}\`` : count(files.length, "file")} (${bytes(sizeOf(files))})`;

/** Uploads, runs and deletes surveys, whichever page is open. */
@Injectable({ providedIn: "root" })
export class SurveyWork {
  private readonly api = inject(Api);
  private readonly activity = inject(Activity);
  private readonly connection = inject(Connection);
  private readonly questions = inject(Questions);
  private readonly router = inject(Router);
  /** For each survey, the id of its latest task: an upload, or a job. */
  private readonly latest = signal<ReadonlyMap<string, string>>(new Map());
  private readonly uploads = new Map<string, AbortController>();

  constructor() {
    addEventListener("beforeunload", (event) => this.uploads.size > 0 && event.preventDefault());
  }

  taskOf(survey: string): Task | undefined {
    return this.activity.tasks().find(({ id }) => id === this.latest().get(survey));
  }

  /** Asks for a name, and then goes to the new survey's page. */
  start(estate: Estate): void {
    void this.questions.ask({
      heading: "New survey",
      text: `${inWords(estate)} will be uploaded and surveyed. No entity changes until you adopt the findings.`,
      field: { label: "Name", value: estate.name },
      action: "Survey",
      submit: async (name) => {
        const { id } = (await this.api.request(CreateSurveyDocument, { name })).createSurvey;
        void this.upload({ id, name }, estate);
        await this.router.navigate(["/surveys", id]);
      },
    });
  }

  /** Gives a survey a newer copy of its folder. It asks first, since the wrong folder would replace every file. */
  async renew(survey: Survey, estate: Estate): Promise<void> {
    const known = await this.activity.attempt(`Survey ${survey.name}`, () => this.pathsOf(survey.id));
    if (!known) return;
    const paths = new Set(estate.files.map(({ path }) => path));
    const gone = estate.zip ? [] : known.filter((path) => !paths.has(path));
    const loss = gone.length > 0 ? ` ${count(gone.length, "file")} will leave it: ${firstFew(gone)}.` : "";
    const question = {
      heading: "Survey this copy?",
      text: `${inWords(estate)} will take the place of the survey's ${count(known.length, "file")}.${loss} Only what has changed is read again, and what was adopted stays.`,
      action: "Survey again",
    };
    if (known.length === 0 || (await this.questions.confirm(question)))
      await this.upload(survey, estate, gone);
  }

  async run({ id, name }: Survey): Promise<void> {
    const answer = await this.activity.change(`Survey ${name}`, RunSurveyDocument, { id });
    if (answer) await this.follow(id, answer.job);
  }

  /** Shows a survey's job until it ends, and gives whether it succeeded. */
  follow(survey: string, job: JobStatusFragment): Promise<boolean> {
    this.note(survey, job.id);
    return this.activity.follow(job);
  }

  /** Shows a job from before a reload, or someone else's. */
  notice(survey: string, job: JobStatusFragment | null): void {
    if (job && isUnfinished(job) && !this.uploads.has(survey)) void this.follow(survey, job);
  }

  remove({ id, name }: Survey): void {
    void this.questions.ask({
      heading: "Delete this survey?",
      text: `The findings of \`${name}\` and its copies of the files are deleted for good. Entities that were adopted from it stay.`,
      action: "Delete",
      isDangerous: true,
      submit: async () => {
        this.uploads.get(id)?.abort();
        await this.api.request(DeleteSurveyDocument, { id });
        await this.router.navigate(["/surveys"]);
        this.activity.confirm(`${name} is deleted`);
      },
    });
  }

  private note(survey: string, task: string): void {
    const before = this.taskOf(survey);
    if (before?.state === "failed" && before.id !== task) this.activity.dismiss(before.id);
    this.latest.update((latest) => new Map(latest).set(survey, task));
  }

  private async upload({ id: survey, name }: Survey, estate: Estate, gone: string[] = []): Promise<void> {
    const stop = new AbortController();
    const { signal } = stop;
    const task = { id: `survey-${survey}`, title: `Upload the files of ${name}` };
    const total = sizeOf(estate.files);
    const report = (sent: number): void => {
      const [detail, fraction] =
        sent < total ? [`${bytes(sent)} of ${bytes(total)}`, sent / total] : ["Storing the files", null];
      this.activity.show({ ...task, state: "running", detail, fraction, cancel: () => stop.abort() });
    };
    this.uploads.set(survey, stop);
    this.note(survey, task.id);
    report(0);
    try {
      if (estate.zip) {
        await expectReadable(estate.zip);
        const onProgress = (fraction: number): void => report(fraction * total);
        await this.api.upload(
          ReplaceSurveyFilesDocument,
          { survey, file: estate.zip },
          { signal, onProgress },
        );
      } else await this.send(survey, estate.files, signal, report);
      for (let start = 0; start < gone.length; start += REMOVED_AT_ONCE) {
        const paths = gone.slice(start, start + REMOVED_AT_ONCE);
        await this.api.request(RemoveSurveyFilesDocument, { survey, paths }, { signal });
      }
      void this.follow(survey, (await this.api.request(RunSurveyDocument, { id: survey })).job);
      this.activity.dismiss(task.id);
    } catch (error) {
      const { code, message } = Failure.from(error);
      if (code === "CANCELLED") this.activity.dismiss(task.id);
      else this.activity.show({ ...task, state: "failed", detail: message });
    }
    this.uploads.delete(survey);
    this.connection.refresh();
  }

  /** A file that the browser cannot open is reported, and stops nothing. */
  private async send(
    survey: string,
    all: readonly PathedFile[],
    signal: AbortSignal,
    report: (sent: number) => void,
  ): Promise<void> {
    const unopened = new Set<string>();
    let sent = 0;
    for (const batch of batchesOf(all)) {
      await Promise.all(batch.map(({ file, path }) => expectReadable(file).catch(() => unopened.add(path))));
      const readable = batch.filter(({ path }) => !unopened.has(path));
      const [files, paths] = [readable.map(({ file }) => file), readable.map(({ path }) => path)];
      const size = sizeOf(batch);
      const onProgress = (fraction: number): void => report(sent + fraction * size);
      if (files.length > 0) {
        await this.api.upload(AddSurveyFilesDocument, { survey, files, paths }, { signal, onProgress });
      }
      sent += size;
    }
    if (unopened.size === 0) return;
    this.activity.show({
      id: `unopened-${survey}`,
      title: `Upload ${count(unopened.size, "file")}`,
      state: "failed",
      detail: `The browser could not open ${firstFew([...unopened])}. The survey goes on with the others.`,
    });
  }

  private async pathsOf(id: string): Promise<string[]> {
    const paths: string[] = [];
    for (;;) {
      const page = (await this.api.request(SurveyPathsDocument, { id, offset: paths.length })).survey?.files;
      paths.push(...(page?.nodes.map(({ path }) => path) ?? []));
      if (!page?.nodes.length || paths.length >= page.totalCount) return paths;
    }
  }
}
