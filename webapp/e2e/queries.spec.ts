// The grids of the master, the mappings and the comparison have the same check in their own files.

import { test } from "vitest";
import { expectQueryGivesView } from "./grids";
import { sample, useApp } from "./harness";
import { button, chooseFiles, column, createEntity, review, save, settled } from "./steps";

const app = useApp();

test("the queries behind a dataset's rows and details give those views", async () => {
  const { page, server } = app;
  await page.goto(await server.load("Settlements", sample("settlements")));
  await page.getByRole("link", { name: "3-payment-legs.csv", exact: true }).click();
  await page.waitForURL("**/datasets/*");
  const dataset = page.url();
  await page.goto(`${dataset}?search=principal&page=2`);
  await expectQueryGivesView(page, "Rows");
  await page.goto(`${dataset}?tab=details&sort=down:LegAmount&size=25`);
  await expectQueryGivesView(page, "Details", 2);
});

test("the queries behind a draft's rows and a version's changes give those views", async () => {
  const { page, server } = app;
  const trades = await server.load("Trades", sample("trades/1-front-office.csv"));
  await review(page, trades, sample("trades/2-risk.csv"));
  await button(column(page, "Qty"), "See 2 rows that disagree").click();
  await expectQueryGivesView(page, "Rows of Qty that disagree");
  await page.getByRole("link", { name: "194 rows" }).click();
  await expectQueryGivesView(page, "The file's rows");
  await save(page);
  await page.goto(`${trades}/history?version=2`);
  await expectQueryGivesView(page, "Changes in version 2", 1);
});

test("the query behind a dataset's rejects gives that view", async () => {
  const { page, server } = app;
  const rows = Array.from({ length: 40 }, (_, row) => `K${row},Tree ${row}${row === 20 ? ",1,extra" : ""}`);
  await page.goto(await createEntity(app, "Broken"));
  await chooseFiles(page, server.file("ragged.csv", ["Id,Name", ...rows, ""].join("\n")));
  await page.getByLabel("Set broken rows aside").check();
  await button(page, "Read again").click();
  await settled(page);
  await save(page);
  await page.getByRole("link", { name: "ragged.csv", exact: true }).click();
  await page.getByRole("link", { name: "Rejects 1" }).click();
  await expectQueryGivesView(page, "Rejects", 2);
});
