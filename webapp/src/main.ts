import { provideHttpClient } from "@angular/common/http";
import { provideBrowserGlobalErrorListeners } from "@angular/core";
import { bootstrapApplication } from "@angular/platform-browser";
import { provideRouter, TitleStrategy, withComponentInputBinding, withRouterConfig } from "@angular/router";
import { routes } from "./app/routes";
import { App } from "./app/shell/app";
import { PageTitle } from "./app/shell/page-title";

bootstrapApplication(App, {
  providers: [
    provideBrowserGlobalErrorListeners(),
    provideHttpClient(),
    provideRouter(
      routes,
      withComponentInputBinding(),
      withRouterConfig({ paramsInheritanceStrategy: "always" }),
    ),
    { provide: TitleStrategy, useExisting: PageTitle },
  ],
}).catch(console.error);
