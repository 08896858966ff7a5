import { CdkMenu, CdkMenuItem, CdkMenuTrigger } from "@angular/cdk/menu";
import { ChangeDetectionStrategy, Component, inject, input } from "@angular/core";
import { RouterLink } from "@angular/router";
import { Download, Ellipsis, GitCompareArrows, RotateCcw } from "lucide";
import { Access } from "../api/access";
import { Activity } from "../api/activity";
import { type ListedVersionFragment, RestoreDatasetVersionDocument } from "../api/generated";
import { Icon } from "../ui/icon";
import { BytesPipe, CountPipe, MomentPipe } from "../ui/pipes";
import { Questions } from "../ui/question";
import { Arrivals, type Feed } from "./arrivals";
import { Difference } from "./difference";

@Component({
  selector: "cv-version-list",
  imports: [
    BytesPipe,
    CdkMenu,
    CdkMenuItem,
    CdkMenuTrigger,
    CountPipe,
    Difference,
    Icon,
    MomentPipe,
    RouterLink,
  ],
  template: `
    <table class="table">
      <thead>
        <tr>
          <th scope="col" class="version">Version</th>
          <th scope="col" class="rows number">Rows</th>
          <th scope="col">Compared with the one before</th>
          <th scope="col" class="actions"><span class="unseen">Actions</span></th>
        </tr>
      </thead>
      <tbody>
        @for (version of versions(); track version.number) {
          @let number = version.number;
          <tr>
            <th scope="row">
              <div class="row">
                <a [routerLink]="[]" [queryParams]="{ tab: 'versions', version: number }"
                  >Version {{ number }}</a
                >
                @if (version.isInUse) {
                  <span class="badge accent">In the master</span>
                }
                @if (version.isBatch) {
                  <span class="badge">Batch</span>
                }
                @if (version.restores; as restored) {
                  <span class="badge">Restores {{ restored }}</span>
                }
              </div>
              <small class="clip" [title]="version.fileName">{{ version.fileName }}</small>
              <small class="quiet">{{ version.fileSize | bytes }} · {{ version.uploadedAt | moment }}</small>
            </th>
            <td class="number">{{ version.rowCount | count }}</td>
            <td>
              @if (version.delta; as delta) {
                <cv-difference [delta]="delta" />
              } @else {
                <span class="quiet">The first version</span>
              }
            </td>
            <td class="actions">
              <div class="row">
                @if (version.delta) {
                  <a [routerLink]="[]" [queryParams]="{ tab: 'versions', from: number - 1, to: number }"
                    >Changes<span class="unseen"> in version {{ number }}</span></a
                  >
                }
                <button
                  class="button plain square"
                  type="button"
                  [aria-label]="'Actions for version ' + number"
                  [cdkMenuTriggerFor]="menu"
                >
                  <cv-icon [icon]="icons.Ellipsis" />
                </button>
              </div>
              <ng-template #menu>
                <div class="menu" cdkMenu>
                  <button
                    type="button"
                    cdkMenuItem
                    (cdkMenuItemTriggered)="activity.download(version.downloadUrl)"
                  >
                    <cv-icon [icon]="icons.Download" /> Download the original
                  </button>
                  @if (number < latest()) {
                    <a
                      cdkMenuItem
                      [routerLink]="[]"
                      [queryParams]="{ tab: 'versions', from: number, to: latest() }"
                      ><cv-icon [icon]="icons.GitCompareArrows" /> Compare with the latest</a
                    >
                    <button
                      type="button"
                      cdkMenuItem
                      [cdkMenuItemDisabled]="!access.canWrite()"
                      (cdkMenuItemTriggered)="restore(version)"
                    >
                      <cv-icon [icon]="icons.RotateCcw" /> Restore…
                    </button>
                  }
                </div>
              </ng-template>
            </td>
          </tr>
        }
      </tbody>
    </table>
  `,
  styles: `
    table {
      table-layout: fixed;
    }
    tbody :is(th, td) {
      vertical-align: top;
    }
    .version {
      width: 31%;
    }
    .rows {
      width: 96px;
    }
    .table .actions {
      width: 116px;
      padding-left: 0;
    }
    .actions .row {
      flex-wrap: nowrap;
      justify-content: flex-end;
      margin-block: -6px;
    }
    small {
      display: block;
      font-weight: 400;
    }
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class VersionList {
  readonly feed = input.required<Feed>();
  readonly versions = input.required<readonly ListedVersionFragment[]>();
  readonly latest = input.required<number>();

  protected readonly icons = { Download, Ellipsis, GitCompareArrows, RotateCcw };
  protected readonly access = inject(Access);
  protected readonly activity = inject(Activity);
  private readonly arrivals = inject(Arrivals);
  private readonly questions = inject(Questions);

  protected async restore({ number, fileName }: ListedVersionFragment): Promise<void> {
    const feed = this.feed();
    const isSure = await this.questions.confirm({
      heading: `Restore version ${number}?`,
      text: `The dataset goes back to how it was with \`${fileName}\`, as version ${this.latest() + 1}. Its edits are applied again, and no version is lost.`,
      action: "Restore",
    });
    const variables = { dataset: feed.id, number };
    if (
      isSure &&
      (await this.activity.run(`Restore version ${number}`, RestoreDatasetVersionDocument, variables))
    )
      this.arrivals.announce(feed);
  }
}
