import { ChangeDetectionStrategy, Component } from "@angular/core";
import { type IsActiveMatchOptions, RouterLink, RouterLinkActive, RouterOutlet } from "@angular/router";

@Component({
  selector: "cv-checks-frame",
  imports: [RouterLink, RouterLinkActive, RouterOutlet],
  template: `
    <h1>Checks</h1>
    <nav class="tabs" aria-label="Checks">
      @for (tab of tabs; track tab.name) {
        <a
          routerLinkActive
          ariaCurrentWhenActive="page"
          [routerLink]="tab.path"
          [routerLinkActiveOptions]="byPath"
          >{{ tab.name }}</a
        >
      }
    </nav>
    <router-outlet />
  `,
  styles: `
    :host {
      display: block;
    }
    nav {
      margin: var(--s1) 0 var(--s4);
    }
  `,
  host: { class: "page" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class ChecksFrame {
  protected readonly tabs = [
    { name: "Checks", path: "/checks" },
    { name: "Runs", path: "/checks/runs" },
    { name: "Connections", path: "/checks/connections" },
  ];
  protected readonly byPath: IsActiveMatchOptions = {
    paths: "exact",
    queryParams: "ignored",
    matrixParams: "ignored",
    fragment: "ignored",
  };
}
