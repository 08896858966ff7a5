// What every test of a data grid does with it.

import type { Locator, Page } from "playwright-core";
import { expect } from "vitest";
import { downloaded, text } from "./harness";

/** Each row of a table as the text of its cells, with the headings first. */
export const cellsOf = (table: Locator): Promise<string[][]> =>
  table
    .locator("tr")
    .evaluateAll((rows: HTMLTableRowElement[]) =>
      rows.map((row) => Array.from(row.cells, (cell) => cell.innerText.replace(/\s+/g, " ").trim())),
    );

/** Exports the grid within `scope`, and gives the file's lines. */
export async function exportedLines(page: Page, scope: Page | Locator = page): Promise<string[]> {
  await scope.getByRole("button", { name: "Export" }).click();
  const { content } = await downloaded(page, () => page.getByRole("menuitem", { name: "CSV" }).click());
  return content.toString().trim().split(/\r?\n/);
}

interface List {
  totalCount: number;
  nodes: unknown[];
}

function listsIn(answer: unknown): List[] {
  if (typeof answer !== "object" || answer === null) return [];
  return "totalCount" in answer && "nodes" in answer
    ? [answer as List]
    : Object.values(answer).flatMap(listsIn);
}

/**
 * Runs a grid's query in the playground, and checks that it gives the grid's rows in the grid's order.
 * The values of `column` tell the rows apart.
 */
export async function expectQueryGivesView(page: Page, label: string, column = 0): Promise<void> {
  const region = page.getByRole("region", { name: label, exact: true });
  const grid = page.locator("cv-data-grid").filter({ has: region });
  await region.and(page.locator("[aria-busy=false]")).waitFor();
  const shown = await region
    .locator("tbody tr")
    .evaluateAll(
      (rows: HTMLTableRowElement[], column) => rows.map((row) => row.cells[column]?.innerText ?? ""),
      column,
    );
  const range = await grid.locator("cv-pager").getByRole("status").innerText();

  await grid.getByRole("button", { name: "Query" }).click();
  const [playground] = await Promise.all([
    page.context().waitForEvent("page"),
    page.getByRole("link", { name: "Open in the playground" }).click(),
  ]);
  await playground.waitForLoadState();
  const [response] = await Promise.all([
    playground.waitForResponse((response) => response.request().method() === "POST"),
    playground.getByRole("button", { name: "Run" }).click(),
  ]);
  const [list] = listsIn(await response.json());
  expect(range).toMatch(new RegExp(`(^|of )${list?.totalCount} `));
  expect(list?.nodes.map((node) => JSON.stringify(node))).toEqual(
    shown.map((first) => expect.stringContaining(`"${first}"`)),
  );
  await text(playground.locator("#result")).toContain(shown[0]);
  await playground.close();
  await page.getByRole("dialog", { name: "The query behind" }).getByRole("button", { name: "Close" }).click();
}
