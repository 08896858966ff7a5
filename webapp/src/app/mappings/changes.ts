import { Dialog } from "@angular/cdk/dialog";
import { inject, Injectable } from "@angular/core";
import { firstValueFrom } from "rxjs";
import { Access } from "../api/access";
import { Activity } from "../api/activity";
import { Api } from "../api/api";
import { Failure } from "../api/failure";
import {
  CreateAttributeDocument,
  DeleteAttributeDocument,
  MapColumnDocument,
  type MappingInput,
  RenameAttributeDocument,
  ReorderAttributesDocument,
  SetSurvivorshipDocument,
  UnmapColumnDocument,
} from "../api/generated";
import { OrderDialog, ORDERS } from "../datasets/order-dialog";
import { count } from "../ui/format";
import { Questions } from "../ui/question";
import { type Attribute, type Column, filledOnlyBy, type Mapped, type Model } from "./model";
import { ReorderDialog } from "./reorder-dialog";
import { type Survivorship, SurvivorshipDialog } from "./survivorship-dialog";

const listed = (names: readonly string[]): string =>
  new Intl.ListFormat("en-GB").format(names.map((name) => `\`${name}\``));

/** Each change that the Mappings page can make, with the question that it asks first. */
@Injectable({ providedIn: "root" })
export class MappingChanges {
  readonly areAllowed = inject(Access).canWrite;

  private readonly api = inject(Api);
  private readonly activity = inject(Activity);
  private readonly questions = inject(Questions);
  private readonly dialog = inject(Dialog);

  /** With no attribute, the column starts one. */
  async add(model: Model, column: Column, attribute: Attribute | null): Promise<void> {
    const loss = this.lossWithout(model, column);
    const question = { heading: `Move ${column.name} to ${attribute?.name}?`, text: loss, action: "Move" };
    if (loss && !(await this.questions.confirm(question))) return;
    await this.map(column, attribute ? { kind: "SAME", attributes: [attribute.name] } : { kind: "NEW" });
  }

  async remove(model: Model, attribute: Attribute, { column, fills }: Mapped): Promise<void> {
    const { name, dataset } = column;
    const text = fills
      ? `\`${name}\` of \`${dataset.name}\` will be skipped. It stays in its file, and can be mapped again.`
      : `\`${name}\` of \`${dataset.name}\` stays in the master, and no longer counts as derived.`;
    const isAgreed = await this.questions.confirm({
      heading: `Remove ${name} from ${attribute.name}?`,
      text: fills ? `${text} ${this.lossWithout(model, column)}` : text,
      action: "Remove",
      isDangerous: fills,
    });
    if (!isAgreed) return;
    if (fills)
      await this.activity.run(`Skip \`${name}\``, UnmapColumnDocument, {
        dataset: dataset.id,
        column: column.id,
      });
    else await this.map(column, { kind: "NEW" });
  }

  /** Gives whether the attribute was made. */
  async create(entity: string, model: Model): Promise<boolean> {
    let outcome = Promise.resolve(false);
    await this.questions.ask({
      heading: "New attribute",
      text: "It comes after the last, and is empty until you add a column to it.",
      field: { label: "Name" },
      action: "Create",
      submit: async (name) => {
        this.checkFree(model, name);
        outcome = this.activity.follow(
          (await this.api.request(CreateAttributeDocument, { entity, name })).job,
        );
      },
    });
    return outcome;
  }

  async rename(entity: string, model: Model, { name: attribute }: Attribute): Promise<void> {
    await this.questions.ask({
      heading: `Rename ${attribute}`,
      text: "Links and API calls that use the old name keep working. SQL needs the new one.",
      field: { label: "Name", value: attribute },
      action: "Rename",
      submit: async (name) => {
        if (name === attribute) return;
        this.checkFree(model, name);
        const { job } = await this.api.request(RenameAttributeDocument, { entity, attribute, name });
        void this.activity.follow(job);
      },
    });
  }

  async delete(entity: string, { name: attribute, mapped }: Attribute): Promise<void> {
    const filling = mapped.filter(({ fills }) => fills).length;
    const isAgreed = await this.questions.confirm({
      heading: `Delete ${attribute}?`,
      text:
        filling === 0
          ? "No column fills it, so the master loses no values."
          : `The master loses its values. Its ${count(filling, "column")} can be mapped again from the files.`,
      action: "Delete",
      isDangerous: true,
    });
    if (isAgreed)
      await this.activity.run(`Delete \`${attribute}\``, DeleteAttributeDocument, { entity, attribute });
  }

  async reorder(entity: string, model: Model): Promise<void> {
    const config = { data: model.attributes, ariaLabel: "Order of attributes" };
    const attributes = await firstValueFrom(this.dialog.open<string[]>(ReorderDialog, config).closed);
    if (attributes) await this.activity.run("Reorder", ReorderAttributesDocument, { entity, attributes });
  }

  prioritise(entity: string): void {
    this.dialog.open(OrderDialog, { data: { entity, kind: "priority" }, ariaLabel: ORDERS.priority.heading });
  }

  async chooseRule(entity: string, model: Model, attribute: Attribute): Promise<void> {
    const config = { data: { attribute, priority: model.priority }, ariaLabel: "Survivorship" };
    const chosen = await firstValueFrom(this.dialog.open<Survivorship>(SurvivorshipDialog, config).closed);
    if (!chosen) return;
    const variables = { entity, attribute: attribute.name, ...chosen };
    await this.activity.run(`Choose the values of \`${attribute.name}\``, SetSurvivorshipDocument, variables);
  }

  private map({ id, name, dataset }: Column, mapping: MappingInput): Promise<boolean> {
    return this.activity.run(`Map \`${name}\``, MapColumnDocument, {
      dataset: dataset.id,
      column: id,
      mapping,
    });
  }

  /** What else changes when a column leaves its place, or "". */
  private lossWithout(model: Model, column: Column): string {
    const isKey = model.attributes.some(
      ({ isKey, mapped }) => isKey && mapped.some((own) => own.fills && own.column === column),
    );
    if (isKey) return "It fills the master's key, so rows may find other records, or none.";
    const emptied = filledOnlyBy(column, model.attributes).map(({ name }) => name);
    if (emptied.length > 0) {
      return `No other column starts ${listed(emptied)}, so it leaves the master, unless a person created it.`;
    }
    return column.mapping.kind === "COMPOSITE"
      ? `It will no longer fill ${listed(column.mapping.attributes)}.`
      : "";
  }

  /** The server would only say so once its job has run, when the dialog is gone. */
  private checkFree(model: Model, name: string): void {
    if (model.attributes.some((attribute) => attribute.name === name)) {
      throw new Failure("NAME_TAKEN", `There is already an attribute \`${name}\``);
    }
  }
}
