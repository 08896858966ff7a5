import { ChangeDetectionStrategy, Component, inject } from "@angular/core";
import { Router, RouterLink } from "@angular/router";
import { Layers, Plus } from "lucide";
import { Api } from "../api/api";
import { CreateEntityDocument, EntitiesDocument } from "../api/generated";
import { query } from "../api/query";
import { GridView } from "../grid/grid-view";
import { Pager } from "../grid/pager";
import { Empty } from "../ui/empty";
import { Icon } from "../ui/icon";
import { Loaded } from "../ui/loaded";
import { CountPipe } from "../ui/pipes";
import { Questions } from "../ui/question";

@Component({
  selector: "cv-entities-page",
  imports: [CountPipe, Empty, Icon, Loaded, Pager, RouterLink],
  templateUrl: "./entities-page.html",
  host: { class: "stack" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class EntitiesPage {
  protected readonly icons = { Layers, Plus };
  protected readonly view = new GridView();
  protected readonly answer = query(EntitiesDocument, this.view.window);

  private readonly api = inject(Api);
  private readonly router = inject(Router);
  private readonly questions = inject(Questions);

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
