import { inject, Injectable, signal } from "@angular/core";
import { Activity } from "../api/activity";
import { AcceptDraftDocument, DiscardDraftDocument, type WaitingDraftFragment } from "../api/generated";
import { Questions } from "../ui/question";

export type Draft = Pick<WaitingDraftFragment, "id" | "fileName" | "isChange" | "isVersion">;

export const isNewDataset = ({ isChange, isVersion }: Pick<Draft, "isChange" | "isVersion">): boolean =>
  !isChange && !isVersion;

/** What can be done with a draft without opening it. */
@Injectable({ providedIn: "root" })
export class Drafts {
  /** The ids of the drafts that `acceptAll` has yet to finish. */
  readonly accepting = signal<readonly string[]>([]);

  private readonly activity = inject(Activity);
  private readonly questions = inject(Questions);

  constructor() {
    addEventListener("beforeunload", (event) => this.accepting().length > 1 && event.preventDefault());
  }

  /** Stops at the first that fails, because the later ones would merge differently without it. */
  async acceptAll(drafts: readonly Draft[]): Promise<void> {
    const forget = (done: readonly Draft[]): void =>
      this.accepting.update((ids) => ids.filter((id) => done.every((draft) => draft.id !== id)));
    this.accepting.update((ids) => [...ids, ...drafts.map(({ id }) => id)]);
    for (const draft of drafts) {
      if (!(await this.activity.run(`Save ${draft.fileName}`, AcceptDraftDocument, { id: draft.id }))) break;
      forget([draft]);
    }
    forget(drafts);
  }

  confirmDiscard({ fileName, isChange, isVersion }: Draft): Promise<boolean> {
    const hasFile = isVersion || !isChange;
    return this.questions.confirm({
      heading: hasFile ? "Discard this file?" : "Discard these changes?",
      text: !hasFile
        ? `\`${fileName}\` stays in the master as it is.`
        : `The upload of \`${fileName}\` and your choices about it are dropped. The master does not change.`,
      action: "Discard",
      isDangerous: true,
    });
  }

  async discard({ id, fileName }: Draft): Promise<boolean> {
    return (await this.activity.change(`Discard ${fileName}`, DiscardDraftDocument, { id })) !== undefined;
  }
}
