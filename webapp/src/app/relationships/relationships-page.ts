import { Dialog } from "@angular/cdk/dialog";
import { ChangeDetectionStrategy, Component, computed, inject, input } from "@angular/core";
import { RouterLink } from "@angular/router";
import { ArrowRight, Link2, Plus, X } from "lucide";
import { Access } from "../api/access";
import { Activity } from "../api/activity";
import { RelationshipsDocument, RemoveRelationshipDocument } from "../api/generated";
import { query } from "../api/query";
import { GridView } from "../grid/grid-view";
import { Pager } from "../grid/pager";
import { Empty } from "../ui/empty";
import { Icon } from "../ui/icon";
import { Loaded } from "../ui/loaded";
import { Questions } from "../ui/question";
import { RelationshipDialog } from "./relationship-dialog";

@Component({
  selector: "cv-relationships-page",
  imports: [Empty, Icon, Loaded, Pager, RouterLink],
  templateUrl: "./relationships-page.html",
  styles: `
    :host {
      display: block;
    }
    header {
      padding: var(--s3) var(--s4) var(--s1);
    }
    td {
      overflow-wrap: anywhere;
    }
    .narrow {
      width: 1%;
      padding-block: 0;
    }
  `,
  host: { class: "card" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class RelationshipsPage {
  readonly entity = input.required<string>();

  protected readonly icons = { ArrowRight, Link2, Plus, X };
  protected readonly access = inject(Access);
  private readonly activity = inject(Activity);
  private readonly dialog = inject(Dialog);
  private readonly questions = inject(Questions);

  protected readonly view = new GridView();
  protected readonly answer = query(RelationshipsDocument, () => ({ entity: this.entity() }));
  protected readonly hasAttributes = computed(() => !!this.answer.value()?.entity?.attributes.totalCount);
  /** Each from the end that refers. Only the other entity's end has an id to link to. */
  protected readonly rows = computed(() => {
    const { name = "", relationships = [] } = this.answer.value()?.entity ?? {};
    return relationships.map(({ id, direction, attribute, other, otherAttribute }) => {
      const own = { id: "", name, attribute };
      const theirs = { id: other.id, name: other.name, attribute: otherAttribute };
      const [from, to] = direction === "REFERS_TO" ? [own, theirs] : [theirs, own];
      return { id, ends: [from, to], words: `${from.attribute} of ${from.name} to ${to.name}` };
    });
  });

  protected add(): void {
    this.dialog.open(RelationshipDialog, { data: this.entity(), ariaLabel: "New relationship" });
  }

  protected async remove(id: string, words: string): Promise<void> {
    const isSure = await this.questions.confirm({
      heading: "Remove this relationship?",
      text: `Records will no longer lead from ${words}, or back. No record changes.`,
      action: "Remove",
      isDangerous: true,
    });
    if (isSure) await this.activity.change("Remove the relationship", RemoveRelationshipDocument, { id });
  }
}
