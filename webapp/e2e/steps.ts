// What a person does in many tests.

import type { Locator, Page } from "playwright-core";
import { type App, text } from "./harness";

export const HOSTILE = "<img src=x onerror=alert(1)>";

export const button = (within: Page | Locator, name: string | RegExp): Locator =>
  within.getByRole("button", { name, exact: true });

/** A column's row in the review. */
export const column = (page: Page, id: string): Locator =>
  page.getByRole("group", { name: `Column ${id}`, exact: true });

export const toasts = (page: Page): Locator => page.getByRole("region", { name: "Activity" });

/** Gives the path of a new entity that has no datasets. */
export async function createEntity({ server }: App, name: string): Promise<string> {
  const { createEntity } = await server.graphql<{ createEntity: { id: string } }>(
    "mutation ($name: String!) { createEntity(name: $name) { id } }",
    { name },
  );
  return `/entities/${createEntity.id}`;
}

export const chooseFiles = (page: Page, ...paths: string[]): Promise<void> =>
  page.getByLabel("Files", { exact: true }).setInputFiles(paths);

/** Waits until the review's analysis has caught up with every edit. */
export async function settled(page: Page): Promise<void> {
  await text(page.getByRole("status")).toMatch(/Saving (adds|removes)|to save/);
}

/** Uploads a file to an entity, and waits for its review. */
export async function review(page: Page, entity: string, path: string): Promise<void> {
  await page.goto(entity);
  await chooseFiles(page, path);
  await settled(page);
}

export async function save(page: Page): Promise<void> {
  await button(page, "Save to the master").click();
  await page.waitForURL("**/datasets");
}

/** Drops the browser's own reports of the failed requests that a test has caused. */
export function excuse(app: App, pattern: RegExp): void {
  app.complaints = app.complaints.filter((complaint) => !pattern.test(complaint));
}
