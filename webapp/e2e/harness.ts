// Each test file gets a server and a browser, and each test a new page whose console must stay clean.

import { readFileSync } from "node:fs";
import axe from "axe-core";
import type { Browser, Locator, Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, beforeEach, expect } from "vitest";
import { launch } from "./browser";
import { Server } from "./server";

export { sample } from "./server";

export interface App {
  server: Server;
  page: Page;
  /** Console errors, uncaught exceptions and requests to other hosts. It must be empty when a test ends. */
  complaints: string[];
}

export function useApp(environment?: Record<string, string>): App {
  const app = { server: new Server(environment) } as App;
  let browser: Browser;

  beforeAll(async () => {
    [browser] = await Promise.all([launch(), app.server.start()]);
  });
  afterAll(() => Promise.all([browser.close(), app.server.remove()]));

  beforeEach(async () => {
    const viewport = { width: 1440, height: 900 };
    const context = await browser.newContext({ baseURL: app.server.url, viewport, reducedMotion: "reduce" });
    context.setDefaultTimeout(20_000);
    app.complaints = [];
    context.on("console", (message) => message.type() === "error" && app.complaints.push(message.text()));
    context.on("weberror", (error) => app.complaints.push(String(error.error())));
    context.on("request", (request) => {
      if (new URL(request.url()).origin !== app.server.url) app.complaints.push(request.url());
    });
    app.page = await context.newPage();
  });
  afterEach(async () => {
    await app.page.context().close();
    expect(app.complaints).toEqual([]);
  });
  return app;
}

/** An element's text with its spaces evened out, to wait on: `await text(row).toContain("3 rows")`. */
export const text = (element: Locator) =>
  expect.poll(async () => (await element.allInnerTexts()).join(" ").replace(/\s+/g, " ").trim());

/** Checks the page as it stands with axe, in both themes. */
export async function expectAccessible(page: Page): Promise<void> {
  await page.evaluate(axe.source);
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    await page.waitForSelector(`html[data-theme=${colorScheme}]`);
    const { violations } = await page.evaluate<axe.AxeResults>("axe.run({ resultTypes: ['violations'] })");
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    expect(serious.map(({ id, nodes }) => `${colorScheme}: ${id}: ${nodes[0]?.html}`)).toEqual([]);
  }
}

/** Does something that starts a download, and gives the file. */
export async function downloaded(page: Page, action: () => Promise<void>) {
  const [download] = await Promise.all([page.waitForEvent("download"), action()]);
  return { name: download.suggestedFilename(), content: readFileSync(await download.path()) };
}
