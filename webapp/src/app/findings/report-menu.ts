import { CdkMenu, CdkMenuItem, CdkMenuTrigger } from "@angular/cdk/menu";
import { ChangeDetectionStrategy, Component, inject } from "@angular/core";
import { Download } from "lucide";
import { Activity } from "../api/activity";
import { Icon } from "../ui/icon";
import { Report } from "./report";

@Component({
  selector: "cv-report-menu",
  imports: [CdkMenu, CdkMenuItem, CdkMenuTrigger, Icon],
  template: `
    @if (report.overview(); as paths) {
      <button class="button" type="button" [cdkMenuTriggerFor]="menu">
        <cv-icon [icon]="Download" /> Report
      </button>
      <ng-template #menu>
        <div class="menu" cdkMenu>
          @for (format of formats; track format.id) {
            <button type="button" cdkMenuItem (cdkMenuItemTriggered)="activity.download(paths[format.id])">
              {{ format.name }} <small class="quiet">{{ format.use }}</small>
            </button>
          }
        </div>
      </ng-template>
    }
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class ReportMenu {
  protected readonly Download = Download;
  protected readonly report = inject(Report);
  protected readonly activity = inject(Activity);
  protected readonly formats = [
    { id: "html", name: "Web page", use: "for whoever decides" },
    { id: "xlsx", name: "Excel workbook", use: "to sort and filter" },
    { id: "json", name: "JSON", use: "for programs" },
  ] as const;
}
