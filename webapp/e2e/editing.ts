// What the tests of versions and edits do.

import type { Locator, Page } from "playwright-core";
import { type App, text } from "./harness";
import { button } from "./steps";

/** A feed with one row for each number from `from` up to `to`: `K5,Firm 5,105`. */
export const prices = (from: number, to: number, base = 100): string =>
  [
    "Id,Name,Price",
    ...Array.from({ length: to - from }, (_, row) => from + row).map((n) => `K${n},Firm ${n},${base + n}`),
    "",
  ].join("\n");

/** Makes an entity of one dataset, and gives the paths of their pages. */
export async function withDataset({ server }: App, name: string, content: string) {
  const entity = await server.load(name, server.file("prices.csv", content));
  const found = await server.graphql<{ entity: { datasets: { nodes: { id: string }[] } } }>(
    "query ($name: String) { entity(name: $name) { datasets { nodes { id } } } }",
    { name },
  );
  return { entity, dataset: `${entity}/datasets/${found.entity.datasets.nodes[0]?.id}` };
}

export const link = (within: Page | Locator, name: string | RegExp): Locator =>
  within.getByRole("link", { name, exact: true });

export const menuItem = (page: Page, name: string): Locator => page.getByRole("menuitem", { name });

/** A cell of a dataset's grid, by its row's key and its column's place. */
export const cell = (page: Page, key: string, column: number): Locator =>
  page
    .getByRole("row")
    .filter({ has: page.getByRole("gridcell", { name: key, exact: true }) })
    .getByRole("gridcell")
    .nth(column);

/** Waits until the server has every change made in the grid, and the grid shows its answer. */
export async function saved(page: Page): Promise<void> {
  await text(page.getByRole("status", { name: "Saving" })).toBe("");
  await page.locator("[role=region][aria-busy=false]:not(:has(.saving))").waitFor();
}

export async function uploadCopy(page: Page, path: string): Promise<Locator> {
  await button(page, "Working copy").click();
  await page.getByLabel("Edited copy").setInputFiles(path);
  return page.getByRole("dialog", { name: "Working copy" });
}

export async function drop(page: Page, name: string, content: string): Promise<void> {
  const dataTransfer = await page.evaluateHandle(
    ({ name, content }) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([content], name));
      return transfer;
    },
    { name, content },
  );
  await page.dispatchEvent("h1", "drop", { dataTransfer });
}
