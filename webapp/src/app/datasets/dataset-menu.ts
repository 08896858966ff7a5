import { CdkMenu, CdkMenuItem, CdkMenuTrigger } from "@angular/cdk/menu";
import { ChangeDetectionStrategy, Component, inject, input, output } from "@angular/core";
import { Router, RouterLink } from "@angular/router";
import { Download, Ellipsis, Layers, ListChecks, Table2, Trash2, Upload } from "lucide";
import { Access } from "../api/access";
import { Activity } from "../api/activity";
import { Api } from "../api/api";
import {
  DraftNamesDocument,
  EditDatasetDocument,
  type ListedDatasetFragment,
  RemoveDatasetDocument,
} from "../api/generated";
import { Icon } from "../ui/icon";
import { Questions } from "../ui/question";
import { Arrivals } from "../versions/arrivals";

/** What can be done with an accepted dataset. */
@Component({
  selector: "cv-dataset-menu",
  imports: [CdkMenu, CdkMenuItem, CdkMenuTrigger, Icon, RouterLink],
  template: `
    <button
      class="button square"
      type="button"
      [class.plain]="isListed()"
      [aria-label]="'Actions for ' + dataset().fileName"
      [cdkMenuTriggerFor]="menu"
    >
      <cv-icon [icon]="icons.Ellipsis" />
    </button>
    <input #chooser type="file" hidden (change)="upload(chooser.files); chooser.value = ''" />
    <ng-template #menu>
      <div class="menu" cdkMenu>
        @if (isListed()) {
          <a cdkMenuItem [routerLink]="['/entities', entity(), 'datasets', dataset().id]"
            ><cv-icon [icon]="icons.Table2" /> View the rows</a
          >
          <a
            cdkMenuItem
            [routerLink]="['/entities', entity(), 'datasets', dataset().id]"
            [queryParams]="{ tab: 'versions' }"
            ><cv-icon [icon]="icons.Layers" /> View the versions</a
          >
          <button type="button" cdkMenuItem (cdkMenuItemTriggered)="activity.download(dataset().downloadUrl)">
            <cv-icon [icon]="icons.Download" /> Download the original
          </button>
        }
        <button
          type="button"
          cdkMenuItem
          [cdkMenuItemDisabled]="!access.canWrite()"
          (cdkMenuItemTriggered)="chooser.click()"
        >
          <cv-icon [icon]="icons.Upload" /> Upload the next version…
        </button>
        <button
          type="button"
          cdkMenuItem
          [cdkMenuItemDisabled]="!access.canWrite()"
          (cdkMenuItemTriggered)="review()"
        >
          <cv-icon [icon]="icons.ListChecks" /> Review again
        </button>
        <button
          type="button"
          cdkMenuItem
          [cdkMenuItemDisabled]="!access.canWrite()"
          (cdkMenuItemTriggered)="remove()"
        >
          <cv-icon [icon]="icons.Trash2" /> Remove…
        </button>
      </div>
    </ng-template>
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class DatasetMenu {
  readonly entity = input.required<string>();
  readonly dataset = input.required<ListedDatasetFragment>();
  /** Whether it stands in the list of datasets, and not on the dataset's own page. */
  readonly isListed = input(false);
  readonly removing = output();

  protected readonly icons = { Download, Ellipsis, Layers, ListChecks, Table2, Trash2, Upload };
  protected readonly access = inject(Access);
  protected readonly activity = inject(Activity);
  private readonly api = inject(Api);
  private readonly questions = inject(Questions);
  private readonly router = inject(Router);
  private readonly arrivals = inject(Arrivals);

  protected upload(files: FileList | null): void {
    for (const file of files ?? [])
      this.arrivals.send({ entity: this.entity(), id: this.dataset().id }, file);
  }

  /** Goes on with the dataset's unsaved changes, if it has any. */
  protected async review(): Promise<void> {
    const { id, fileName } = this.dataset();
    const waiting = await this.api.request(DraftNamesDocument, { entity: this.entity() }).catch(() => null);
    const draft =
      waiting?.entity?.drafts.nodes.find(({ datasetId, isVersion }) => datasetId === id && !isVersion) ??
      (await this.activity.change(`Review ${fileName}`, EditDatasetDocument, { id }))?.editDataset;
    if (draft) await this.router.navigate(["/entities", this.entity(), "drafts", draft.id]);
  }

  protected async remove(): Promise<void> {
    const { id, fileName } = this.dataset();
    const isSure = await this.questions.confirm({
      heading: "Remove this dataset?",
      text: `The master is merged again without \`${fileName}\`. History can bring it back for as long as this version is kept.`,
      action: "Remove",
      isDangerous: true,
    });
    if (!isSure) return;
    this.removing.emit();
    await this.activity.run(`Remove ${fileName}`, RemoveDatasetDocument, { id });
  }
}
