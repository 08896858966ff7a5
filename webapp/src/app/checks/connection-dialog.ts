import { DIALOG_DATA, DialogRef } from "@angular/cdk/dialog";
import { ChangeDetectionStrategy, Component, computed, inject, signal } from "@angular/core";
import { Api } from "../api/api";
import { Connection } from "../api/connection";
import { Failure } from "../api/failure";
import {
  CheckAbilitiesDocument,
  type ListedConnectionFragment,
  SaveConnectionDocument,
  TestConnectionDocument,
  type Tls,
} from "../api/generated";
import { query } from "../api/query";
import { count } from "../ui/format";
import { Prose } from "../ui/prose";
import { Submission } from "../ui/submission";
import {
  type ConnectionForm,
  connectionForm,
  endpointInput,
  hasPath,
  takesCertificate,
  USUAL_PORTS,
} from "./connection-form";
import { TextField } from "./text-field";
import { keysOf, SYSTEMS } from "./wording";

const PROTECTIONS: { tls: Tls | ""; name: string }[] = [
  { tls: "", name: "Verified, or off for localhost" },
  { tls: "VERIFY", name: "Verified" },
  { tls: "UNVERIFIED", name: "On, with any certificate" },
  { tls: "OFF", name: "Off" },
];

/** Adds a connection, or changes the one that it is given. It closes with the connection's id. */
@Component({
  selector: "cv-connection-dialog",
  imports: [Prose, TextField],
  templateUrl: "./connection-dialog.html",
  styleUrl: "./checks.css",
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class ConnectionDialog {
  private readonly api = inject(Api);
  private readonly connection = inject(Connection);
  private readonly abilities = query(CheckAbilitiesDocument, () => ({}));

  protected readonly saved = inject<ListedConnectionFragment | null>(DIALOG_DATA) ?? undefined;
  protected readonly dialog = inject(DialogRef);
  protected readonly submission = new Submission("Save the connection");
  protected readonly names = SYSTEMS;
  protected readonly systems = keysOf(SYSTEMS).filter(
    (system) => system !== "CONVERGE" || system === this.saved?.endpoint.system,
  );
  protected readonly protections = PROTECTIONS;
  protected readonly hasPath = hasPath;
  protected readonly form = signal(connectionForm(this.saved));
  protected readonly usualPort = computed(() => String(USUAL_PORTS[this.form().system] ?? ""));
  protected readonly takesCertificate = computed(() => takesCertificate(this.form()));
  protected readonly lacksFiles = computed(() => this.abilities.value()?.canCheckFiles === false);
  protected readonly tested = signal<{ tone: string; text: string } | undefined>(undefined);

  protected set(changes: Partial<ConnectionForm>): void {
    this.form.update((form) => ({ ...form, ...changes }));
    this.tested.set(undefined);
  }

  protected async test(): Promise<void> {
    const form = this.form();
    this.submission.failure.set("");
    this.tested.set({ tone: "", text: "Connecting…" });
    const { error, tables } = await this.api
      .request(TestConnectionDocument, { id: this.saved?.id, endpoint: endpointInput(form) })
      .then(
        (answer) => answer.testConnection,
        (error: unknown) => ({ error: Failure.from(error).message, tables: [] }),
      );
    // The answer is about settings that have been changed since.
    if (form !== this.form()) return;
    const found = `It works, and has ${count(tables.length, "table")}.`;
    this.tested.set(error ? { tone: "bad", text: `It failed: ${error}` } : { tone: "good", text: found });
  }

  protected submit(): void {
    const variables = {
      id: this.saved?.id,
      name: this.form().name.trim(),
      endpoint: endpointInput(this.form()),
    };
    this.tested.set(undefined);
    void this.submission.run(async () => {
      const { saveConnection } = await this.api.request(SaveConnectionDocument, variables);
      this.connection.refresh();
      return saveConnection.id;
    });
  }
}
