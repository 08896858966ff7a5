import { DialogRef } from "@angular/cdk/dialog";
import { DestroyRef, inject, signal } from "@angular/core";
import { Activity } from "../api/activity";
import { Failure } from "../api/failure";

/** What a dialog does when it is submitted. Create it in the dialog, where `inject` may be called. */
export class Submission {
  readonly isBusy = signal(false);
  readonly failure = signal("");

  private readonly activity = inject(Activity);
  private readonly dialog = inject(DialogRef);
  private readonly life = inject(DestroyRef);

  constructor(private readonly title: string) {}

  /** Closes the dialog with the result. A failure stays in it or, if it has been closed, goes to the job indicator. */
  async run(work: () => Promise<unknown>): Promise<void> {
    if (this.isBusy()) return;
    this.isBusy.set(true);
    this.failure.set("");
    try {
      this.dialog.close(await work());
    } catch (error) {
      const [{ title }, { message }] = [this, Failure.from(error)];
      if (this.life.destroyed) this.activity.show({ id: title, title, state: "failed", detail: message });
      this.failure.set(message);
      this.isBusy.set(false);
    }
  }
}
