import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { cell, drop, link, saved } from "./editing";
import { expectAccessible, sample, text, useApp } from "./harness";
import { button, chooseFiles } from "./steps";

const app = useApp();

test("corrections made in March apply to April's export, and those that no longer fit are settled", async () => {
  const { page } = app;
  const [main, dialog] = [page.getByRole("main"), page.getByRole("dialog")];
  const tabs = page.getByRole("navigation", { name: "Entity" });

  await page.goto("/");
  await button(page, "New entity").first().click();
  await dialog.getByLabel("Name").fill("Trades");
  await page.keyboard.press("Enter");
  await chooseFiles(
    page,
    ...["1-front-office", "2-risk", "3-ledger"].map((name) => sample(`trades/${name}.csv`)),
  );
  await link(page, "Review 3-ledger.csv").waitFor();
  await button(page, "Accept all as proposed").click();
  await text(main).toContain("208 records");

  await link(page, "1-front-office.csv").click();
  await button(page, "Working copy").click();
  await dialog.getByLabel("Your name").fill("Ops");
  await dialog.getByLabel("Note").fill("March close");
  await expectAccessible(page);
  await dialog.getByLabel("Edited copy").setInputFiles(sample("trades-corrected/1-front-office.csv"));
  await text(dialog).toMatch(
    /13 updated cells, 1 inserted row and 1 deleted row.*15 edits applied.*1 rule is on offer/,
  );
  await expectAccessible(page);
  await button(dialog, "Done").click();

  await cell(page, "TRD410004", 11).dblclick();
  await page.getByLabel("New value of Status").fill("AMENDED");
  await page.keyboard.press("Enter");
  await saved(page);
  await cell(page, "TRD410004", 11).click();
  await text(page.getByRole("note")).toContain("The source has CONFIRMED. Edited by Ops");
  await expectAccessible(page);

  await link(tabs, "Edits").click();
  await link(page, "See what is on offer").click();
  const rules = page.getByRole("region", { name: "Rules" });
  await text(rules).toMatch(/change T116 to T116-DESK.*9 edits follow it.*also changes 3 rows/);
  await expectAccessible(page);
  await button(rules, "Accept").click();
  await text(rules).toContain("Accepted by Ops");

  await link(tabs, "Datasets").click();
  await page.getByText("In the master").waitFor();
  await drop(
    page,
    "1-front-office.csv",
    readFileSync(sample("trades-next-month/1-front-office.csv"), "utf8"),
  );
  expect(await dialog.getByRole("radio", { name: "The next version of 1-front-office" }).isChecked()).toBe(
    true,
  );
  await expectAccessible(page);
  await page.keyboard.press("Enter");
  const news = page.getByRole("status", { name: "New version" });
  await text(news).toMatch(
    /is now version 2 of 1-front-office Partly the same 190 rows in common, 12 changed .* 30 added · 10 removed/,
  );
  await text(news).toMatch(
    /11 edits applied, 2 absorbed by the source, 1 orphaned, 2 wait for review\. Rules made \d+ changes/,
  );
  await text(page.getByRole("row", { name: "1-front-office.csv" })).toMatch(/v2 .*2 edits wait/);
  await expectAccessible(page);

  await link(tabs, "Master").click();
  await text(main).toContain("2 edits wait for review.");
  await expectAccessible(page);
  await link(page, "Review the edits").click();
  const stale = (column: string) => page.getByRole("listitem").filter({ hasText: `Change ${column} of` });
  await text(stale("Price")).toMatch(
    /Stale Change Price of TRD410141 from 111.840 to 112.09.*The source now has 111.965.*Version 1 From a working copy · Ops, .*March close/,
  );
  await expectAccessible(page);
  await button(stale("Price"), "Use the edit").click();
  await text(link(tabs, /^Edits/)).toBe("Edits 1 to review");
  await button(stale("GrossValue"), "Drop: keep the source").click();
  await text(main).toContain("No edit waits for review");
  await link(page, "See all edits").click();
  await text(page.getByRole("group", { name: "States" })).toBe(
    "All 15 Applied 12 Absorbed 2 Orphaned 1 Dropped",
  );
  await expectAccessible(page);

  await link(tabs, "Master").click();
  await page.getByLabel("Search records").fill("TRD410254");
  await page.getByTitle("has T116. Changed by the rule: In Trader, change T116 to T116-DESK").waitFor();
  await page.getByLabel("Search records").fill("TRD410141");
  const price = page.getByRole("cell", { name: "112.090" });
  await expect.poll(() => price.getAttribute("title")).toContain("has 111.965. Edited by Ops");
  await price.click();
  await text(page.getByRole("complementary")).toMatch(
    /The source of 1-front-office has 111.965. Edited by Ops, \d+ \w+ \d{4}/,
  );
  await expectAccessible(page);
});
