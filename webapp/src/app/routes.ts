import type { Routes } from "@angular/router";
import { EntitiesPage } from "./entities/entities-page";
import { EntityFrame } from "./entities/entity-frame";
import { NotFound } from "./shell/not-found";

export const routes: Routes = [
  { path: "", title: "Entities", component: EntitiesPage },
  {
    path: "entities/:entity",
    component: EntityFrame,
    children: [{ path: "", pathMatch: "full", redirectTo: "datasets" }],
  },
  { path: "**", title: "Not found", component: NotFound },
];
