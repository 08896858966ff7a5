import { expect, test } from "vitest";
import { ESTATE, product, trade, trades } from "./estates";
import { cellsOf } from "./grids";
import { downloaded, expectAccessible, sample, text, useApp } from "./harness";
import { button, chooseFiles, createEntity, HOSTILE, settled } from "./steps";

const app = useApp();

test("chosen entities are adopted under a person's names, and what is in doubt waits in one queue", async () => {
  const { page, server } = app;
  await page.goto(server.survey(sample(""), "--no-adopt"));
  await button(page, "Adopt…").click();
  const dialog = page.getByRole("dialog");
  for (const name of [
    "Pnl",
    "Settlements",
    "Reference Data",
    "Ledger",
    "Tax Register",
    "Gateway",
    "Acquirer",
  ])
    await dialog.getByRole("checkbox", { name }).uncheck();
  await dialog.getByLabel("Name for Trades").fill("Deals");
  await dialog.getByLabel("Name for Products").fill(HOSTILE);
  await expectAccessible(page);
  await button(dialog, "Adopt 2 entities").click();
  const adopted = page.getByRole("region", { name: "Adopted entities" });
  await text(adopted.getByRole("row", { name: "Deals" })).toMatch(/^Deals 3 230 \d+ 1$/);
  await text(adopted.getByRole("status")).toBe("2 entities");

  await adopted.getByRole("link", { name: "Open the review queue" }).click();
  const count = page.getByRole("navigation", { name: "Main" }).getByRole("link", { name: "Review queue" });
  await text(count).toBe("Review queue 2");
  await text(page.getByRole("row", { name: HOSTILE })).toContain("the names do not say which is later");
  await expectAccessible(page);
  await page.getByRole("link", { name: "Review 1-front-office.csv" }).click();
  await settled(page);
  await page.reload();
  await button(page, "Save to the master").click();
  await page.waitForURL("**/review");
  await text(count).toBe("Review queue 1");
  await button(page, "Discard 1-catalogue.csv").click();
  await button(dialog, "Discard").click();
  await text(page.getByRole("main")).toContain("Nothing waits for review");
});

test("a long queue comes in short pages, and a file is accepted from the list", async () => {
  const { page, server } = app;
  const entity = await createEntity(app, "Queued");
  const files = Array.from("abcdefghijk", (name, from) =>
    server.file(`${name}.csv`, trades(from, from + 20, "TradeId", "Amount")),
  );
  await page.goto(entity);
  await chooseFiles(page, ...files);
  await text(page.getByRole("region", { name: "Waiting for review" })).toContain(
    "1 later file will be listed",
  );
  await page.goto("/review?page=2");
  await button(page, "Accept k.csv").click();
  await text(page.getByRole("status")).toBe("10 files");
  await page.goto(entity);
  await text(page.getByRole("region", { name: "In the master" })).toContain("k.csv");
});

test("a trade leads to its product and its settlements, and relationships are removed and added", async () => {
  const { page, server } = app;
  server.survey(server.tree("estate", ESTATE));
  await page.goto("/");
  await page.getByRole("link", { name: "Trades", exact: true }).click();
  await page.getByRole("link", { name: "Master" }).click();
  await page.getByRole("cell", { name: trade(3), exact: true }).click();
  const related = page.getByRole("list", { name: "Related records" });
  await related.getByRole("link", { name: product(3) }).waitFor();
  await expectAccessible(page);
  await related.getByRole("link", { name: "See all 5" }).click();
  await text(page.getByRole("heading", { level: 1 })).toBe("Settlements");
  await text(page.getByRole("status")).toBe("5 records");
  await page.goBack();
  await related.getByRole("link", { name: product(3) }).click();
  await text(page.getByRole("complementary").getByRole("heading")).toBe(product(3));
  await text(related).toMatch(/^Trades by ProductCode .* See all 6$/);

  await page.getByRole("link", { name: "Relationships" }).click();
  await button(page, "Remove the relationship from ProductCode of Trades to Products").click();
  const dialog = page.getByRole("dialog");
  await button(dialog, "Remove").click();
  await button(page.locator("cv-empty"), "New relationship").click();
  await dialog.getByLabel("The values of").selectOption("ProductCode");
  await dialog.getByLabel("Name records of").selectOption({ label: "Trades" });
  await expect.poll(() => dialog.getByLabel("By their attribute").inputValue()).toBe("TradeId");
  await dialog.getByLabel("By their attribute").selectOption("ProductCode");
  await expectAccessible(page);
  await button(dialog, "Add").click();
  await expect
    .poll(async () => (await cellsOf(page.getByRole("table"))).slice(1))
    .toEqual([["Products", "ProductCode", "Trades", "ProductCode", ""]]);
});

test("an entity that was built by hand has the same redundancy report", async () => {
  const { page, server } = app;
  await page.goto(`${await createEntity(app, "Bare")}/redundancy`);
  await text(page.getByRole("main")).toContain("There is nothing to compare yet");
  const entity = await server.load(
    "By hand",
    server.file("whole.csv", trades(0, 100, "TradeId", "Amount", "Price")),
    server.file("part.csv", trades(0, 40, "TradeId", "Price")),
  );
  await page.goto(entity);
  await page.getByRole("link", { name: "Redundancy" }).click();
  await text(page.locator(".headline")).toContain("Can be switched off 1 of 2 datasets");
  await page.getByRole("link", { name: "Retirement list" }).click();
  await page.getByRole("row", { name: "part 40 80 whole (100%)" }).click();
  await text(page.getByRole("complementary", { name: "Dataset" })).toContain("It can go");
  await expectAccessible(page);
  await button(page, "Report").click();
  const report = await downloaded(page, () => page.getByRole("menuitem", { name: "JSON" }).click());
  expect(JSON.parse(report.content.toString())).toMatchObject({ retire: ["part"] });
});
