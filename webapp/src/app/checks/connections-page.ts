import { Dialog } from "@angular/cdk/dialog";
import { ChangeDetectionStrategy, Component, inject } from "@angular/core";
import { Database, Pencil, Plus, Trash2 } from "lucide";
import { Access } from "../api/access";
import { Api } from "../api/api";
import {
  DeleteConnectionDocument,
  type ListedConnectionFragment,
  SavedConnectionsDocument,
} from "../api/generated";
import { query } from "../api/query";
import { GridView } from "../grid/grid-view";
import { Pager } from "../grid/pager";
import { Empty } from "../ui/empty";
import { Icon } from "../ui/icon";
import { Loaded } from "../ui/loaded";
import { Questions } from "../ui/question";
import { ConnectionDialog } from "./connection-dialog";
import { ImportDialog } from "./import-dialog";
import { SYSTEMS, whereOf } from "./wording";

@Component({
  selector: "cv-connections-page",
  imports: [Empty, Icon, Loaded, Pager],
  templateUrl: "./connections-page.html",
  styleUrl: "./checks.css",
  host: { class: "stack" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class ConnectionsPage {
  protected readonly icons = { Database, Pencil, Plus, Trash2 };
  protected readonly systems = SYSTEMS;
  protected readonly whereOf = whereOf;
  protected readonly access = inject(Access);
  protected readonly view = new GridView();
  protected readonly answer = query(SavedConnectionsDocument, this.view.window);

  private readonly api = inject(Api);
  private readonly dialog = inject(Dialog);
  private readonly questions = inject(Questions);

  protected edit(data?: ListedConnectionFragment): void {
    this.dialog.open(ConnectionDialog, {
      data,
      ariaLabel: data ? "Change the connection" : "New connection",
    });
  }

  protected importFrom(data: ListedConnectionFragment): void {
    this.dialog.open(ImportDialog, { data, ariaLabel: "Import as dataset" });
  }

  protected remove({ id, name }: ListedConnectionFragment): void {
    void this.questions.ask({
      heading: "Delete this connection?",
      text: `Converge forgets how to reach \`${name}\`. Datasets that were imported from it stay.`,
      action: "Delete",
      isDangerous: true,
      submit: () => this.api.request(DeleteConnectionDocument, { id }).then(() => this.answer.reload()),
    });
  }
}
