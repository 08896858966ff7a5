import { CdkMenu, CdkMenuItem, CdkMenuTrigger } from "@angular/cdk/menu";
import { ChangeDetectionStrategy, Component, effect, inject, untracked } from "@angular/core";
import { RouterLink } from "@angular/router";
import { Ellipsis, Plus, Scale } from "lucide";
import { Access } from "../api/access";
import { ReconciliationsDocument, type ReconciliationsQuery } from "../api/generated";
import { query } from "../api/query";
import { GridView } from "../grid/grid-view";
import { Pager } from "../grid/pager";
import { Bar } from "../ui/bar";
import { Empty } from "../ui/empty";
import { Icon } from "../ui/icon";
import { Loaded } from "../ui/loaded";
import { CountPipe } from "../ui/pipes";
import { share } from "./figures";
import { ReconcileWork } from "./work";

type Listed = ReconciliationsQuery["reconciliations"]["nodes"][number];

@Component({
  selector: "cv-reconciliations-page",
  imports: [Bar, CdkMenu, CdkMenuItem, CdkMenuTrigger, CountPipe, Empty, Icon, Loaded, Pager, RouterLink],
  templateUrl: "./reconciliations-page.html",
  styles: `
    .score {
      width: 27%;
    }
    .figure {
      width: 96px;
    }
    .actions {
      width: 58px;
    }
    tbody :is(a, small) {
      display: block;
    }
    tbody small {
      font-weight: 400;
    }
    tbody .button {
      position: relative;
    }
    cv-bar {
      margin-top: var(--s1);
    }
  `,
  host: { class: "stack page listing" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class ReconciliationsPage {
  protected readonly icons = { Ellipsis, Plus, Scale };
  protected readonly share = share;
  protected readonly access = inject(Access);
  protected readonly work = inject(ReconcileWork);
  protected readonly view = new GridView();
  protected readonly answer = query(ReconciliationsDocument, this.view.window);

  constructor() {
    effect(() => {
      const listed = this.answer.value()?.reconciliations.nodes;
      untracked(() => listed?.forEach(({ id, job }) => this.work.notice(id, job)));
    });
  }

  protected stateOf({ id, job, isStale, result }: Listed): [string, string] | undefined {
    if (this.work.taskOf(id)?.state === "running") return ["Under way", "accent"];
    if (job?.state === "FAILED") return ["Failed", "bad"];
    return result && isStale ? ["Out of date", "warn"] : undefined;
  }
}
