import { ChangeDetectionStrategy, Component, computed, inject } from "@angular/core";
import { Router, RouterLink, RouterOutlet } from "@angular/router";
import { ArrowUpRight, Moon, Sun, Unplug } from "lucide";
import { Access } from "../api/access";
import { Connection } from "../api/connection";
import { ReviewCountDocument } from "../api/generated";
import { query } from "../api/query";
import { Icon } from "../ui/icon";
import { CountPipe } from "../ui/pipes";
import { JobIndicator } from "./job-indicator";
import { Theme } from "./theme";
import { TokenForm } from "./token-form";

/** What surrounds every page. */
@Component({
  selector: "cv-app",
  imports: [CountPipe, Icon, JobIndicator, RouterLink, RouterOutlet, TokenForm],
  templateUrl: "./app.html",
  styleUrl: "./app.css",
  host: { "(document:visibilitychange)": "catchUp()" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class App {
  protected readonly icons = { ArrowUpRight, Moon, Sun, Unplug };
  /** First the masters and what leads to them, then the three ways to hold one table against another. */
  protected readonly links = [
    { name: "Entities", path: "" },
    { name: "Surveys", path: "surveys" },
    { name: "Review queue", path: "review" },
    { name: "Compare", path: "compare" },
    { name: "Reconciliations", path: "reconciliations" },
    { name: "Checks", path: "checks" },
  ];
  protected readonly connection = inject(Connection);
  protected readonly access = inject(Access);
  protected readonly theme = inject(Theme);
  protected readonly queue = query(ReviewCountDocument, () => ({}));
  private readonly router = inject(Router);
  protected readonly section = computed(() => {
    const path =
      this.router.lastSuccessfulNavigation()?.finalUrl?.root.children["primary"]?.segments[0]?.path;
    return path === "runs" ? "checks" : path === "entities" ? "" : (path ?? "");
  });

  /** Someone else may have changed a master while this tab was hidden. */
  protected catchUp(): void {
    if (!document.hidden) this.connection.refresh();
  }
}
