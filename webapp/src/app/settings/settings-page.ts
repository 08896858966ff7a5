import { ChangeDetectionStrategy, Component, computed, inject, input, linkedSignal } from "@angular/core";
import { Router } from "@angular/router";
import { Access } from "../api/access";
import { Activity, saveFile } from "../api/activity";
import { Api } from "../api/api";
import { Connection } from "../api/connection";
import { Failure } from "../api/failure";
import {
  ChangeSettingsDocument,
  DeleteEntityDocument,
  EntitySettingsDocument,
  RecipeDocument,
  RenameEntityDocument,
} from "../api/generated";
import { query } from "../api/query";
import { Loaded } from "../ui/loaded";
import { Questions } from "../ui/question";
import { GROUPS, type SettingName, settingsOf, textOf } from "./fields";

@Component({
  selector: "cv-settings-page",
  imports: [Loaded],
  templateUrl: "./settings-page.html",
  styleUrl: "./settings-page.css",
  host: { "(window:beforeunload)": "warn($event)" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class SettingsPage {
  readonly entity = input.required<string>();

  protected readonly access = inject(Access);
  protected readonly answer = query(EntitySettingsDocument, () => ({ entity: this.entity() }));
  private readonly api = inject(Api);
  private readonly activity = inject(Activity);
  private readonly connection = inject(Connection);
  private readonly questions = inject(Questions);
  private readonly router = inject(Router);

  protected readonly name = computed(() => this.answer.value()?.entity?.name ?? "");
  /** What a person has typed. It outlasts a new answer until that answer says the same. */
  protected readonly typed = linkedSignal({
    source: () => this.answer.value()?.entity?.settings,
    computation: (settings, previous): Partial<Record<SettingName, string>> => {
      const typed = previous?.value ?? {};
      const values = settingsOf(typed);
      const isUnsaved = (name: SettingName): boolean =>
        textOf(values[name] ?? null) !== textOf(settings?.[name] ?? null);
      return Object.fromEntries(Object.entries(typed).filter(([name]) => isUnsaved(name as SettingName)));
    },
  });
  protected readonly groups = computed(() => {
    const answer = this.answer.value();
    return GROUPS.map(({ heading, fields }) => ({
      heading,
      fields: fields.map((field) => {
        const saved = textOf(answer?.entity?.settings[field.name] ?? null);
        const usual = textOf(answer?.defaultSettings[field.name] ?? null);
        return { ...field, saved, usual, text: this.typed()[field.name] ?? saved };
      }),
    }));
  });
  protected readonly isChanged = computed(() =>
    this.groups().some(({ fields }) => fields.some(({ text, saved }) => text !== saved)),
  );

  /** The router asks this before it leaves the page. */
  async mayLeave(): Promise<boolean> {
    if (!this.isChanged()) return true;
    return this.questions.confirm({
      heading: "Leave without saving?",
      text: "Your changes to the settings will be lost.",
      action: "Leave",
    });
  }

  protected type(name: SettingName, text: string): void {
    this.typed.update((typed) => ({ ...typed, [name]: text }));
  }

  protected warn(event: Event): void {
    if (this.isChanged()) event.preventDefault();
  }

  protected async save(): Promise<void> {
    const variables = { entity: this.entity(), settings: settingsOf(this.typed()) };
    if (await this.activity.change("Save the settings", ChangeSettingsDocument, variables))
      this.activity.confirm("The settings are saved");
  }

  protected async downloadRecipe(): Promise<void> {
    const answer = await this.activity.change("Download the recipe", RecipeDocument, {
      entity: this.entity(),
    });
    if (answer?.entity)
      saveFile(`${this.name()}.recipe.json`, new Blob([answer.entity.recipe], { type: "application/json" }));
  }

  protected rename(): void {
    void this.questions.ask({
      heading: "Rename this entity",
      text: "Links keep working. Programs that ask for it by name will need the new one.",
      field: { label: "Name", value: this.name() },
      action: "Rename",
      submit: async (name) => {
        await this.api.request(RenameEntityDocument, { entity: this.entity(), name });
        this.connection.refresh();
      },
    });
  }

  protected remove(): void {
    void this.questions.ask({
      heading: "Delete this entity?",
      text: `\`${this.name()}\` is deleted with its datasets, master and history. This cannot be undone.`,
      field: { label: "Type its name to confirm" },
      action: "Delete",
      isDangerous: true,
      submit: async (typed) => {
        const name = this.name();
        if (typed.toLowerCase() !== name.toLowerCase())
          throw new Failure("BAD_REQUEST", "That is not its name.");
        await this.api.request(DeleteEntityDocument, { entity: this.entity() });
        this.typed.set({});
        await this.router.navigate(["/"]);
        this.activity.confirm(`${name} is deleted`);
      },
    });
  }
}
