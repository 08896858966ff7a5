import {
  ChangeDetectionStrategy,
  Component,
  computed,
  inject,
  input,
  linkedSignal,
  signal,
} from "@angular/core";
import { Router, RouterLink } from "@angular/router";
import { Play } from "lucide";
import { Access } from "../api/access";
import { Api } from "../api/api";
import { Failure } from "../api/failure";
import { type CheckInput, RunCheckDocument, SaveCheckDocument, SavedCheckDocument } from "../api/generated";
import { query } from "../api/query";
import { NotFound } from "../shell/not-found";
import { Icon } from "../ui/icon";
import { Loaded } from "../ui/loaded";
import { CountPipe } from "../ui/pipes";
import { Prose } from "../ui/prose";
import { Questions } from "../ui/question";
import { Trail } from "../ui/trail";
import { type CheckForm, checkForm, checkInput, scheduleInput } from "./check-form";
import { EndpointField } from "./endpoint-field";
import { QueryItems } from "./query-items";
import { ScheduleFields } from "./schedule-fields";
import { SubscriberFields } from "./subscriber-fields";
import { TableItems } from "./table-items";
import { TextField } from "./text-field";
import { TrialResult } from "./trial-result";
import { keysOf, KINDS } from "./wording";

@Component({
  selector: "cv-check-editor",
  imports: [
    CountPipe,
    EndpointField,
    Icon,
    Loaded,
    NotFound,
    Prose,
    QueryItems,
    RouterLink,
    ScheduleFields,
    SubscriberFields,
    TableItems,
    TextField,
    TrialResult,
    Trail,
  ],
  templateUrl: "./check-editor.html",
  styleUrls: ["./checks.css", "./check-editor.css"],
  host: { "(window:beforeunload)": "warn($event)" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class CheckEditor {
  /** Undefined for a new one. */
  readonly check = input<string>();

  private readonly api = inject(Api);
  private readonly router = inject(Router);
  private readonly questions = inject(Questions);

  protected readonly Play = Play;
  protected readonly words = KINDS;
  protected readonly kinds = keysOf(KINDS);
  protected readonly access = inject(Access);
  protected readonly answer = query(SavedCheckDocument, () => {
    const id = this.check();
    return id ? { id } : undefined;
  });
  /** The check as it was first read. A later answer must not undo what has been typed. */
  protected readonly saved = computed(() => this.answer.value()?.check ?? undefined, {
    equal: (a, b) => a?.id === b?.id,
  });
  private readonly untouched = linkedSignal(() => checkForm(this.saved()));
  protected readonly form = linkedSignal(() => checkForm(this.saved()));
  private readonly isChanged = computed(
    () => JSON.stringify(this.form()) !== JSON.stringify(this.untouched()),
  );
  protected readonly isBusy = signal(false);
  protected readonly failure = signal("");
  protected readonly trial = signal("");

  async mayLeave(): Promise<boolean> {
    if (!this.isChanged()) return true;
    return this.questions.confirm({
      heading: "Leave without saving?",
      text: "Your changes to the check will be lost.",
      action: "Leave",
    });
  }

  protected warn(event: Event): void {
    if (this.isChanged()) event.preventDefault();
  }

  protected set(changes: Partial<CheckForm>): void {
    this.form.update((form) => ({ ...form, ...changes }));
    this.failure.set("");
  }

  /** A trial tells no subscriber, and does not wait for a second call. */
  protected tryIt(): Promise<void> {
    return this.send(async (whole) => {
      this.trial.set("");
      const check = { ...whole, name: whole.name || "Untitled check", multifold: false, subscribers: [] };
      this.trial.set((await this.api.request(RunCheckDocument, { check })).runCheck.id);
    });
  }

  protected save(): Promise<void> {
    const form = this.form();
    return this.send(async (check) => {
      const schedule = scheduleInput(form.schedule, form.multifold);
      const { saveCheck } = await this.api.request(SaveCheckDocument, { id: this.check(), check, schedule });
      this.untouched.set(form);
      await this.router.navigate(["/checks", saveCheck.id]);
    });
  }

  private async send(work: (check: CheckInput) => Promise<void>): Promise<void> {
    if (this.isBusy()) return;
    const check = checkInput(this.form());
    if (typeof check === "string") return this.failure.set(check);
    this.failure.set("");
    this.isBusy.set(true);
    await work(check).catch((error: unknown) => this.failure.set(Failure.from(error).message));
    this.isBusy.set(false);
  }
}
