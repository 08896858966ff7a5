import { ChangeDetectionStrategy, Component, inject, signal } from "@angular/core";
import { Router, RouterLink } from "@angular/router";
import { Layers, Plus } from "lucide";
import { Access } from "../api/access";
import { Activity } from "../api/activity";
import { Api } from "../api/api";
import { CreateEntityDocument, EntitiesDocument, LoadSamplesDocument } from "../api/generated";
import { query } from "../api/query";
import { GridView } from "../grid/grid-view";
import { Pager } from "../grid/pager";
import { Bar } from "../ui/bar";
import { Empty } from "../ui/empty";
import { Icon } from "../ui/icon";
import { Loaded } from "../ui/loaded";
import { CountPipe, SharePipe } from "../ui/pipes";
import { Questions } from "../ui/question";

@Component({
  selector: "cv-entities-page",
  imports: [Bar, CountPipe, Empty, Icon, Loaded, Pager, RouterLink, SharePipe],
  templateUrl: "./entities-page.html",
  styleUrl: "./entities-page.css",
  host: { class: "stack page listing" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class EntitiesPage {
  protected readonly icons = { Layers, Plus };
  protected readonly view = new GridView();
  protected readonly answer = query(EntitiesDocument, this.view.window);
  protected readonly access = inject(Access);
  protected readonly isLoadingSamples = signal(false);

  private readonly activity = inject(Activity);
  private readonly api = inject(Api);
  private readonly router = inject(Router);
  private readonly questions = inject(Questions);

  protected async loadSamples(): Promise<void> {
    this.isLoadingSamples.set(true);
    const jobs = (await this.activity.change("Load the samples", LoadSamplesDocument, {}))?.loadSamples ?? [];
    await Promise.all(jobs.map((job) => this.activity.follow(job)));
    this.isLoadingSamples.set(false);
  }

  protected create(): void {
    void this.questions.ask({
      heading: "New entity",
      text: "An entity is a business thing that several feeds describe. Its datasets merge into one master.",
      field: { label: "Name", placeholder: "Such as Trades or Products" },
      action: "Create",
      submit: async (name) => {
        const { createEntity } = await this.api.request(CreateEntityDocument, { name });
        await this.router.navigate(["/entities", createEntity.id]);
      },
    });
  }
}
