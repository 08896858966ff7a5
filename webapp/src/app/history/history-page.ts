import { ChangeDetectionStrategy, Component, computed, inject, input } from "@angular/core";
import { RouterLink } from "@angular/router";
import { History } from "lucide";
import { Access } from "../api/access";
import { Activity } from "../api/activity";
import { RestoreVersionDocument, VersionsDocument } from "../api/generated";
import { query } from "../api/query";
import { GridView } from "../grid/grid-view";
import { Pager } from "../grid/pager";
import { Address } from "../ui/address";
import { Empty } from "../ui/empty";
import { number } from "../ui/format";
import { Loaded } from "../ui/loaded";
import { CountPipe, MomentPipe } from "../ui/pipes";
import { Prose } from "../ui/prose";
import { Questions } from "../ui/question";
import { JobList } from "./job-list";
import { VersionChanges } from "./version-changes";

const FIGURES = ["datasetCount", "recordCount", "conflictCount"] as const;

const signed = (change: number): string =>
  change === 0 ? "" : `${change > 0 ? "+" : "−"}${number(Math.abs(change))}`;

@Component({
  selector: "cv-history-page",
  imports: [CountPipe, Empty, JobList, Loaded, MomentPipe, Pager, Prose, RouterLink, VersionChanges],
  templateUrl: "./history-page.html",
  styleUrl: "./history.css",
  host: { class: "stack" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class HistoryPage {
  readonly entity = input.required<string>();

  protected readonly History = History;
  protected readonly access = inject(Access);
  protected readonly view = new GridView();
  private readonly address = inject(Address);
  private readonly activity = inject(Activity);
  private readonly questions = inject(Questions);
  protected readonly tab = this.address.text("tab");
  private readonly opened = this.address.text("version");

  /** One more than a page, for the last version on it to be compared with. */
  protected readonly answer = query(VersionsDocument, () => {
    if (this.tab() === "jobs") return undefined;
    return { entity: this.entity(), ...this.view.window(), first: this.view.size() + 1 };
  });
  protected readonly versions = computed(() => {
    const versions = this.answer.value()?.entity?.history.nodes ?? [];
    return versions.slice(0, this.view.size()).map((version, position) => {
      const before = versions[position + 1];
      return {
        ...version,
        figures: FIGURES.map((name) => ({
          value: version[name],
          change: before ? signed(version[name] - before[name]) : "",
        })),
        isComparable: version.version === 1 || before?.version === version.version - 1,
        isOpen: String(version.version) === this.opened(),
      };
    });
  });

  protected open(version: number | null): void {
    this.address.set({ version, "changes-page": null });
  }

  protected async restore(version: number): Promise<void> {
    const isSure = await this.questions.confirm({
      heading: `Restore version ${version}?`,
      text: "Its datasets and decisions are published again as a new version. The versions since then stay in the history, so you can come back.",
      action: "Restore",
    });
    if (isSure)
      await this.activity.run(`Restore version ${version}`, RestoreVersionDocument, {
        entity: this.entity(),
        version,
      });
  }
}
