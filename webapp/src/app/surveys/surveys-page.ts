import { ChangeDetectionStrategy, Component, effect, inject, untracked } from "@angular/core";
import { RouterLink } from "@angular/router";
import { FileArchive, FolderOpen, Radar } from "lucide";
import { Access } from "../api/access";
import { SurveysDocument, type SurveyStateFragment } from "../api/generated";
import { query } from "../api/query";
import { GridView } from "../grid/grid-view";
import { Pager } from "../grid/pager";
import { Empty } from "../ui/empty";
import { Icon } from "../ui/icon";
import { Loaded } from "../ui/loaded";
import { CountPipe, MomentPipe } from "../ui/pipes";
import { EstatePicker } from "./estate-picker";
import { SurveyWork } from "./survey-work";

@Component({
  selector: "cv-surveys-page",
  imports: [CountPipe, Empty, EstatePicker, Icon, Loaded, MomentPipe, Pager, RouterLink],
  templateUrl: "./surveys-page.html",
  styleUrl: "./surveys-page.css",
  host: { class: "stack page listing" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class SurveysPage {
  protected readonly icons = { FileArchive, FolderOpen, Radar };
  protected readonly access = inject(Access);
  protected readonly work = inject(SurveyWork);
  protected readonly view = new GridView();
  protected readonly answer = query(SurveysDocument, this.view.window);

  constructor() {
    effect(() => {
      const surveys = this.answer.value()?.surveys.nodes;
      untracked(() => surveys?.forEach(({ id, job }) => this.work.notice(id, job)));
    });
  }

  protected stateOf({ id, job, isStale, surveyedAt }: SurveyStateFragment): [string, string] | undefined {
    if (this.work.taskOf(id)?.state === "running") return ["Under way", "accent"];
    if (job?.state === "FAILED") return ["Failed", "bad"];
    return surveyedAt && isStale ? ["Files changed", "warn"] : undefined;
  }
}
