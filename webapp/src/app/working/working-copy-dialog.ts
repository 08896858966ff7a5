import { DIALOG_DATA, DialogRef } from "@angular/cdk/dialog";
import {
  afterRenderEffect,
  ChangeDetectionStrategy,
  Component,
  computed,
  ElementRef,
  inject,
  signal,
} from "@angular/core";
import { RouterLink } from "@angular/router";
import { CircleCheck, Download, TriangleAlert, Upload } from "lucide";
import { Access } from "../api/access";
import { Activity } from "../api/activity";
import { Api } from "../api/api";
import { Failure } from "../api/failure";
import { RoundsDocument, UploadWorkingCopyDocument, WorkingCopyDocument } from "../api/generated";
import { query } from "../api/query";
import { expectReadable } from "../datasets/uploads";
import { countsInWords } from "../edits/wording";
import { Bar } from "../ui/bar";
import { FileDrop } from "../ui/file-drop";
import { Icon } from "../ui/icon";
import { Loaded } from "../ui/loaded";
import { CountPipe } from "../ui/pipes";
import { Prose } from "../ui/prose";
import { SignatureFields, Signer } from "../ui/signature";
import type { Feed } from "../versions/arrivals";
import { type CopyQuestion, questionIn, type Terms } from "./copy-questions";

type Step =
  | { name: "start"; failure?: string }
  | { name: "busy"; detail: string; fraction: number | null; cancel: () => void }
  | { name: "question"; question: CopyQuestion; file: File; terms: Terms }
  | { name: "learnt"; fileName: string; summary: string };

/** Downloads a dataset's working copy, takes it back once it has been edited, and says what was learnt. */
@Component({
  selector: "cv-working-copy-dialog",
  imports: [Bar, CountPipe, FileDrop, Icon, Loaded, Prose, RouterLink, SignatureFields],
  templateUrl: "./working-copy-dialog.html",
  styles: `
    section {
      --gap: var(--s2);
    }
    section + section {
      padding-top: var(--s4);
      border-top: 1px solid var(--rule);
    }
    cv-signature-fields {
      margin-bottom: var(--s1);
    }
    .dialog {
      outline: none;
    }
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class WorkingCopyDialog {
  protected readonly feed = inject<Feed>(DIALOG_DATA);
  protected readonly dialog = inject(DialogRef);
  protected readonly access = inject(Access);
  protected readonly activity = inject(Activity);
  private readonly api = inject(Api);
  private readonly signer = inject(Signer);

  protected readonly icons = { CircleCheck, Download, TriangleAlert, Upload };
  protected readonly countsInWords = countsInWords;
  protected readonly answer = query(WorkingCopyDocument, () => ({ id: this.feed.id }));
  protected readonly step = signal<Step>({ name: "start" });
  protected readonly note = signal("");
  protected readonly chosen = signal(0);

  constructor() {
    const host = inject<ElementRef<HTMLElement>>(ElementRef).nativeElement;
    const name = computed(() => this.step().name);
    // Each step takes away the control that had the focus.
    afterRenderEffect(() => {
      this.dialog.disableClose = name() === "busy";
      host.querySelector<HTMLElement>(name() === "question" ? "input" : ".dialog")?.focus();
    });
  }

  protected choose(files: FileList | null | undefined): void {
    if (files?.[0]) void this.send(files[0], {});
  }

  protected reply(): void {
    const step = this.step();
    if (step.name !== "question") return;
    const terms = step.question.answers[this.chosen()]?.terms;
    if (terms) void this.send(step.file, { ...step.terms, ...terms });
    else this.step.set({ name: "start" });
  }

  private async send(file: File, terms: Terms): Promise<void> {
    const { entity, id: dataset } = this.feed;
    const stop = new AbortController();
    let cancel = (): void => stop.abort();
    const show = (detail: string, fraction: number | null): void =>
      this.step.set({ name: "busy", detail, fraction, cancel });
    try {
      show(`Uploading ${file.name}`, 0);
      await expectReadable(file);
      const { job } = await this.api.upload(
        UploadWorkingCopyDocument,
        { dataset, file, allowLoss: false, ...terms, signature: this.signer.sign(this.note()) },
        { signal: stop.signal, onProgress: (sent) => show(`Uploading ${file.name}`, sent < 1 ? sent : null) },
      );
      cancel = () => this.activity.cancel(job.id, job.description);
      const version = await this.activity.outcome(job, ({ progress }) =>
        show(progress.step || "Waiting to start", progress.fraction),
      );
      const rounds = await this.api.request(RoundsDocument, { entity, version, dataset, first: 1 });
      this.step.set({
        name: "learnt",
        fileName: file.name,
        summary: rounds.entity?.editRounds.nodes[0]?.summary ?? "No change",
      });
    } catch (error) {
      const failure = Failure.from(error);
      const question = questionIn(failure);
      this.chosen.set(0);
      if (question) this.step.set({ name: "question", question, file, terms });
      else
        this.step.set({ name: "start", failure: failure.code === "CANCELLED" ? undefined : failure.message });
    }
  }
}
