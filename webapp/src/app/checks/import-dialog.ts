import { DIALOG_DATA, DialogRef } from "@angular/cdk/dialog";
import {
  ChangeDetectionStrategy,
  Component,
  computed,
  DestroyRef,
  inject,
  linkedSignal,
  signal,
} from "@angular/core";
import { Router } from "@angular/router";
import { Activity } from "../api/activity";
import { Api } from "../api/api";
import { Failure } from "../api/failure";
import {
  EntityNamesDocument,
  ImportDatasetDocument,
  type ImportInput,
  ImportTargetsDocument,
  ImportVersionDocument,
  type ListedConnectionFragment,
} from "../api/generated";
import { query } from "../api/query";
import { Bar } from "../ui/bar";
import { Loaded } from "../ui/loaded";
import { Popover } from "../ui/popover";
import { Prose } from "../ui/prose";
import { Submission } from "../ui/submission";
import { TablePicker } from "./table-picker";
import { TextField } from "./text-field";

/** Takes a table's rows, or a query's, into an entity: as a new dataset, or as the next version of one. */
@Component({
  selector: "cv-import-dialog",
  imports: [Bar, Loaded, Popover, Prose, TablePicker, TextField],
  templateUrl: "./import-dialog.html",
  styles: `
    .row {
      align-items: end;
    }
  `,
  styleUrl: "./checks.css",
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class ImportDialog {
  private readonly api = inject(Api);
  private readonly activity = inject(Activity);
  private readonly router = inject(Router);
  private readonly life = inject(DestroyRef);

  protected readonly saved = inject<ListedConnectionFragment>(DIALOG_DATA);
  protected readonly dialog = inject(DialogRef);
  protected readonly submission = new Submission("Import as dataset");
  protected readonly isQuery = signal(false);
  protected readonly table = signal("");
  protected readonly text = signal("");
  protected readonly name = signal("");
  protected readonly entity = signal("");
  /** Empty for a new one. */
  protected readonly dataset = linkedSignal({ source: this.entity, computation: () => "" });
  protected readonly entities = query(EntityNamesDocument, () => ({}));
  private readonly targets = query(ImportTargetsDocument, () =>
    this.entity() ? { entity: this.entity() } : undefined,
  );
  protected readonly datasets = computed(() => {
    const entity = this.targets.value()?.entity;
    return entity?.id === this.entity() ? entity.datasets.nodes : [];
  });

  protected submit(): void {
    const rows = this.isQuery()
      ? { query: this.text(), name: this.name().trim() || undefined }
      : { table: this.table().trim() };
    const entity = this.entity();
    void this.submission.run(async () => {
      const page = await this.takeIn({ connection: this.saved.id, ...rows });
      // Someone who has closed the dialog is not taken away from other work.
      if (this.life.destroyed) this.activity.confirm(`Imported from ${this.saved.name}`);
      else await this.router.navigate(["/entities", entity, ...page]);
    });
  }

  /** Gives the path, within the entity, of the page that shows the outcome. */
  private async takeIn(from: ImportInput): Promise<string[]> {
    const [entity, dataset] = [this.entity(), this.dataset()];
    if (!dataset) {
      const { importDataset } = await this.api.request(ImportDatasetDocument, { entity, from });
      return ["drafts", importDataset.id];
    }
    try {
      await this.activity.carryOut(ImportVersionDocument, { dataset, from });
      this.activity.confirm("The new version is in the master");
      return ["datasets", dataset];
    } catch (error) {
      if (Failure.from(error).code !== "NEEDS_REVIEW") throw error;
      this.activity.confirm("The new version is waiting for review");
      return ["datasets"];
    }
  }
}
