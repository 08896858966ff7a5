import type { Routes } from "@angular/router";
import type { RulesPage } from "../match-rules/rules-page";
import { ReconciliationFrame } from "./frame";
import { ItemsPage } from "./items-page";
import { LISTS } from "./lists";
import { OverviewPage } from "./overview-page";
import { RunsPage } from "./runs-page";

export const routes: Routes = [
  {
    path: "",
    component: ReconciliationFrame,
    children: [
      { path: "", title: "Reconciliation", component: OverviewPage },
      ...LISTS.map((list) => ({ path: list.path, title: list.label, component: ItemsPage, data: { list } })),
      {
        path: "rules",
        title: "Rules",
        canDeactivate: [(page: RulesPage | null) => page?.mayLeave() ?? true],
        loadComponent: async () => (await import("../match-rules/rules-page")).RulesPage,
      },
      { path: "history", title: "History", component: RunsPage },
    ],
  },
];
