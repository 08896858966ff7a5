import type { Route, Routes } from "@angular/router";
import type { CheckEditor } from "./check-editor";
import { ChecksFrame } from "./checks-frame";

const editor: Route = {
  canDeactivate: [(page: CheckEditor) => page.mayLeave()],
  loadComponent: async () => (await import("./check-editor")).CheckEditor,
};

export const routes: Routes = [
  { path: "new", title: "New check", ...editor },
  {
    path: "",
    component: ChecksFrame,
    children: [
      {
        path: "",
        title: "Checks",
        loadComponent: async () => (await import("./checks-page")).ChecksPage,
      },
      {
        path: "runs",
        title: "Runs",
        loadComponent: async () => (await import("./runs-page")).RunsPage,
      },
      {
        path: "connections",
        title: "Connections",
        loadComponent: async () => (await import("./connections-page")).ConnectionsPage,
      },
    ],
  },
  { path: ":check", title: "Check", loadComponent: async () => (await import("./check-page")).CheckPage },
  { path: ":check/edit", title: "Edit check", ...editor },
];
