import { ChangeDetectionStrategy, Component, computed, input, model } from "@angular/core";
import { toObservable, toSignal } from "@angular/core/rxjs-interop";
import { debounceTime } from "rxjs";
import { SchedulePreviewDocument } from "../api/generated";
import { query } from "../api/query";
import { moment } from "../ui/format";
import { Prose } from "../ui/prose";
import { type ScheduleForm, scheduleInput } from "./check-form";
import { TextField } from "./text-field";

/** Half a schedule is a wrong one, so the preview waits for a pause in the typing. */
const PAUSE_MILLISECONDS = 300;

@Component({
  selector: "cv-schedule-fields",
  imports: [Prose, TextField],
  template: `
    @let own = schedule();
    <label class="check">
      <input #on type="checkbox" [checked]="own.isOn" (change)="set({ isOn: on.checked })" />
      Run on a schedule
    </label>
    @if (own.isOn) {
      <div class="columns">
        <cv-text-field
          label="Cron schedule"
          hint="Minute, hour, day, month and weekday."
          required
          [value]="own.cron"
          (valueChange)="set({ cron: $event })"
        />
        @if (isMultifold()) {
          <cv-text-field
            label="Cron schedule for the target"
            hint="With none, each run waits to be called."
            [value]="own.targetCron"
            (valueChange)="set({ targetCron: $event })"
          />
        }
        <cv-text-field
          label="Time zone"
          placeholder="UTC"
          list="zones"
          [value]="own.zone"
          (valueChange)="set({ zone: $event })"
        />
        <datalist id="zones">
          @for (zone of zones; track zone) {
            <option [value]="zone"></option>
          }
        </datalist>
      </div>
      <div class="notice" role="status" aria-label="What the schedule means" [class.bad]="preview.error()">
        @if (preview.error(); as error) {
          <cv-prose [text]="error.message" />
        } @else if (preview.value()?.schedulePreview; as meaning) {
          <p>
            <b>{{ meaning.words }}</b><br />
            <span class="quiet">{{ next() }}</span>
          </p>
        } @else {
          Working out its times…
        }
      </div>
    }
  `,
  styleUrl: "./checks.css",
  host: { class: "stack" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class ScheduleFields {
  readonly schedule = model.required<ScheduleForm>();
  readonly isMultifold = input.required<boolean>();

  private readonly typed = computed(() => scheduleInput(this.schedule(), this.isMultifold()));
  private readonly settled = toSignal(toObservable(this.typed).pipe(debounceTime(PAUSE_MILLISECONDS)));
  protected readonly zones = Intl.supportedValuesOf("timeZone");
  protected readonly preview = query(SchedulePreviewDocument, () => {
    const schedule = this.settled();
    return schedule && { schedule };
  });
  protected readonly next = computed(() => {
    const times = this.preview.value()?.schedulePreview.runsAt ?? [];
    return times.length > 0
      ? `Next, in your time: ${times.slice(0, 3).map(moment).join(" · ")}`
      : "It never comes.";
  });

  protected set(changes: Partial<ScheduleForm>): void {
    this.schedule.update((own) => ({ ...own, ...changes }));
  }
}
