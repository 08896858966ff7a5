import { computed, signal } from "@angular/core";

/**
 * Edits on their way to the server. They are sent one at a time, in order, and each stays in `pending` until
 * an answer that reflects it has come, so that a page can lay them over an older answer.
 */
export class EditQueue<Edit> {
  private readonly sent = signal<readonly Edit[]>([]);
  private readonly unsent = signal<readonly Edit[]>([]);
  private sending = Promise.resolve(true);

  readonly pending = computed(() => [...this.sent(), ...this.unsent()]);
  readonly isSending = computed(() => this.unsent().length > 0);

  /** `send` gives whether the server took the edit, and does not reject. */
  constructor(private readonly send: (edit: Edit) => Promise<boolean>) {}

  /** Resolves once the server has taken or refused it. */
  async add(edit: Edit): Promise<void> {
    const earlier = this.drained();
    this.unsent.update((edits) => [...edits, edit]);
    this.sending = earlier.then(async (wereTaken) => {
      const isTaken = await this.send(edit);
      this.unsent.update((edits) => edits.slice(1));
      if (isTaken) this.sent.update((edits) => [...edits, edit]);
      return wereTaken && isTaken;
    });
    await this.sending;
  }

  /** Waits for the edits that are on their way, and gives whether all of them were taken. */
  drained(): Promise<boolean> {
    return this.isSending() ? this.sending : Promise.resolve(true);
  }

  /** Call it before asking for an answer, and what it gives once that answer is shown. */
  mark(): () => void {
    const reflected = new Set(this.sent());
    return () => this.sent.update((edits) => edits.filter((edit) => !reflected.has(edit)));
  }
}
