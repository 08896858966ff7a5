import type { Route, Routes } from "@angular/router";
import { EntitiesPage } from "./entities/entities-page";
import { EntityFrame } from "./entities/entity-frame";
import type { SettingsPage } from "./settings/settings-page";
import { NotFound } from "./shell/not-found";

const compare: Route = {
  path: "compare",
  title: "Compare",
  loadComponent: async () => (await import("./compare/compare-page")).ComparePage,
};

export const routes: Routes = [
  { path: "", title: "Entities", component: EntitiesPage },
  {
    path: "entities/:entity",
    component: EntityFrame,
    children: [
      { path: "", pathMatch: "full", redirectTo: "datasets" },
      {
        path: "datasets",
        title: "Datasets",
        loadComponent: async () => (await import("./datasets/datasets-page")).DatasetsPage,
      },
      {
        path: "datasets/:dataset",
        title: "Dataset",
        loadComponent: async () => (await import("./datasets/dataset-page")).DatasetPage,
      },
      {
        path: "drafts/:draft",
        title: "Review",
        loadComponent: async () => (await import("./review/review-page")).ReviewPage,
      },
      {
        path: "history",
        title: "History",
        loadComponent: async () => (await import("./history/history-page")).HistoryPage,
      },
      {
        path: "settings",
        title: "Settings",
        canDeactivate: [(page: SettingsPage) => page.mayLeave()],
        loadComponent: async () => (await import("./settings/settings-page")).SettingsPage,
      },
      {
        path: "mappings",
        title: "Mappings",
        loadComponent: async () => (await import("./mappings/mappings-page")).MappingsPage,
      },
      {
        path: "master",
        title: "Master",
        loadComponent: async () => (await import("./master/master-page")).MasterPage,
      },
      {
        path: "edits",
        title: "Edits",
        loadComponent: async () => (await import("./edits/edits-page")).EditsPage,
      },
      {
        path: "redundancy",
        title: "Redundancy",
        loadComponent: async () => (await import("./findings/redundancy-page")).RedundancyPage,
      },
      {
        path: "relationships",
        title: "Relationships",
        loadComponent: async () => (await import("./relationships/relationships-page")).RelationshipsPage,
      },
      compare,
    ],
  },
  compare,
  {
    path: "surveys",
    title: "Surveys",
    loadComponent: async () => (await import("./surveys/surveys-page")).SurveysPage,
  },
  {
    path: "surveys/:survey",
    title: "Survey",
    loadComponent: async () => (await import("./surveys/survey-page")).SurveyPage,
  },
  {
    path: "reconciliations",
    title: "Reconciliations",
    loadComponent: async () => (await import("./reconcile/reconciliations-page")).ReconciliationsPage,
  },
  {
    path: "reconciliations/:reconciliation",
    loadChildren: async () => (await import("./reconcile/routes")).routes,
  },
  {
    path: "review",
    title: "Review queue",
    loadComponent: async () => (await import("./queue/queue-page")).QueuePage,
  },
  { path: "checks", loadChildren: async () => (await import("./checks/routes")).routes },
  { path: "runs", pathMatch: "full", redirectTo: "checks/runs" },
  { path: "runs/:run", title: "Run", loadComponent: async () => (await import("./checks/run-page")).RunPage },
  { path: "**", title: "Not found", component: NotFound },
];
