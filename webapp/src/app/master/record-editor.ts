import { Dialog } from "@angular/cdk/dialog";
import { inject, Injectable } from "@angular/core";
import { Activity } from "../api/activity";
import {
  type AppliedEditFragment,
  DecideEditsDocument,
  OverrideValueDocument,
  SplitRecordDocument,
  UndoEditsDocument,
} from "../api/generated";
import { Questions } from "../ui/question";
import { Signer } from "../ui/signature";
import { type Merge, MergeDialog } from "./merge-dialog";

/** A record of the current master, and what a person calls it. */
export interface Subject {
  readonly entity: string;
  readonly record: string;
  readonly name: string;
}

/** The edits that can be made in a record's panel. */
@Injectable({ providedIn: "root" })
export class RecordEditor {
  private readonly activity = inject(Activity);
  private readonly dialog = inject(Dialog);
  private readonly questions = inject(Questions);
  private readonly signer = inject(Signer);

  setValue({ entity, record, name }: Subject, attribute: string, value: string | null): void {
    void this.questions.ask({
      heading: "Set a value",
      text: `It stands in the record \`${name}\` until a source says something new. The sources are not changed.`,
      field: {
        label: attribute,
        value: value ?? "",
        isOptional: true,
        hint: "Leave it empty to clear the value.",
      },
      action: "Set",
      isSigned: true,
      submit: (value, signature) =>
        this.activity.carryOut(OverrideValueDocument, { entity, record, attribute, value, signature }),
    });
  }

  settle({ entity, record, name }: Subject, attribute: string, value: string): void {
    void this.questions.ask({
      heading: "Settle the conflict",
      text: `\`${attribute}\` of \`${name}\` is \`${value}\` until a source says something new.`,
      action: "Settle",
      isSigned: true,
      submit: (_, signature) =>
        this.activity.carryOut(OverrideValueDocument, { entity, record, attribute, value, signature }),
    });
  }

  merge(data: Merge): void {
    this.dialog.open(MergeDialog, { data, ariaLabel: "Merge into another record" });
  }

  split({ entity, record, name }: Subject, dataset: { id: string; name: string }): void {
    void this.questions.ask({
      heading: "Split this row off?",
      text: `The row of \`${dataset.name}\` leaves \`${name}\` and becomes a record of its own, in later versions too.`,
      action: "Split",
      isSigned: true,
      submit: (_, signature) =>
        this.activity.carryOut(SplitRecordDocument, { entity, record, dataset: dataset.id, signature }),
    });
  }

  /**
   * Undoing a master edit's round brings back what it replaced. Any other edit may share its round with
   * thousands, or have been decided since, so it alone is dropped.
   */
  undo(entity: string, { id, dataset, made, history }: AppliedEditFragment): Promise<boolean> {
    const title = "Undo the edit";
    if (!dataset && history.at(-1)?.round.id === made.id)
      return this.activity.run(title, UndoEditsDocument, { entity, round: made.id });
    return this.activity.run(title, DecideEditsDocument, {
      entity,
      edits: [id],
      decision: "DROP",
      signature: this.signer.sign(),
    });
  }
}
