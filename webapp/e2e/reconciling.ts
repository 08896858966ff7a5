// What the tests of reconciliations share.

import type { Locator, Page } from "playwright-core";
import { expect } from "vitest";
import { cellsOf } from "./grids";
import type { App } from "./harness";
import { button } from "./steps";

export const tabs = (page: Page): Locator => page.getByRole("navigation", { name: "Reconciliation" });
export const openTab = (page: Page, name: string): Promise<void> =>
  tabs(page).getByRole("link", { name }).click();
export const region = (page: Page, name: string): Locator => page.getByRole("region", { name, exact: true });
export const group = (within: Page | Locator, name: string): Locator =>
  within.getByRole("group", { name, exact: true });
export const rowsOf = (page: Page, name: string) =>
  expect.poll(async () => (await cellsOf(region(page, name))).slice(1));

export async function create({ page }: App, name: string): Promise<void> {
  await page.goto("/reconciliations");
  await button(page, "New reconciliation").click();
  await page.getByLabel("Name").fill(name);
  await button(page, "Create").click();
  await group(page, "Left side").waitFor();
}

/** Creates a reconciliation of two files, and waits for its result. */
export async function reconcile(app: App, name: string, left: string, right: string): Promise<void> {
  await create(app, name);
  await app.page.getByLabel("Left file").setInputFiles(left);
  await app.page.getByLabel("Right file").setInputFiles(right);
  await tabs(app.page).waitFor();
  await region(app.page, "Progress").waitFor({ state: "hidden" });
}

/** Picks from the list that a button opens. */
export async function pick(page: Page, opener: Locator, option: string): Promise<void> {
  await opener.click();
  await page
    .getByRole("option")
    .filter({ has: page.getByText(option, { exact: true }) })
    .click();
}
