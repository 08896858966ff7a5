import { expect, test } from "vitest";
import { drop, link, menuItem, prices, withDataset } from "./editing";
import { cellsOf, exportedLines } from "./grids";
import { downloaded, expectAccessible, text, useApp } from "./harness";
import { button, HOSTILE, save, settled } from "./steps";

const app = useApp();
const news = () => app.page.getByRole("status", { name: "New version" });
const upload = (name: string, content: string) =>
  app.page.getByLabel("Next version", { exact: true }).setInputFiles(app.server.file(name, content));

test("versions are listed with how they differ, and can be viewed, compared, downloaded and restored", async () => {
  const { page } = app;
  const { dataset } = await withDataset(app, "Listed", prices(0, 20));
  await page.goto(`${dataset}?tab=versions`);
  await upload("same.csv", prices(0, 20).replaceAll(",", ";"));
  await text(news()).toContain("same.csv is now version 2 of prices Identical The same 20 rows");
  const next = prices(1, 22)
    .replace("Firm 5", HOSTILE)
    .replace("Name", "Firm")
    .replace(/^(.+),(.+),(.+)$/gm, "$1,$3,$2,x");
  await drop(page, "next.csv", next);
  await text(page.getByRole("row", { name: /^Version 3/ })).toMatch(
    /In the master next.csv .* 21 Partly the same 19 rows in common, 1 changed \(1 cell\) · 2 added · 1 removed 1 column added: x 1 column renamed: Name → Firm Columns reordered/,
  );
  expect(await page.getByRole("radio", { name: "Snapshot" }).isChecked()).toBe(true);
  await expectAccessible(page);

  await link(news(), "See what changed").click();
  await page.getByLabel(/^\s*From/).selectOption("1");
  await page.waitForURL(/from=1/);
  await page.reload();
  await expect
    .poll(() => cellsOf(page.getByRole("region", { name: "Changed cells" })))
    .toEqual([
      ["Id", "Column", "In version 1", "In version 3", "Row in version 1", "Row in version 3"],
      ["K5", expect.stringMatching(/Name|Firm/), "Firm 5", HOSTILE, "6", "5"],
    ]);
  await expectAccessible(page);
  await link(page, "Removed rows 1").click();
  await text(page.getByRole("region", { name: "Removed rows" })).toContain("K0 Firm 0 100");
  expect(await exportedLines(page)).toEqual(["row,Id,Name,Price", "1,K0,Firm 0,100"]);

  await link(page, "All versions").click();
  await link(page, "Version 1").click();
  await text(page.getByRole("region", { name: "Rows of version 1" })).toContain("K5 Firm 5 105");
  const file = await downloaded(page, () => button(page, "Download this version").click());
  expect(file.content.toString()).toBe(prices(0, 20));

  await link(page, "All versions").click();
  await button(page, "Actions for version 1").click();
  await menuItem(page, "Restore").click();
  await button(page, "Restore").click();
  await text(news()).toContain("Version 1 is now version 4");
  await text(page.getByRole("main")).toContain("20 records");
});

test("a snapshot that would lose many rows waits as a draft until the loss is confirmed", async () => {
  const { page } = app;
  const { entity } = await withDataset(app, "Cut short", prices(0, 20));
  await page.goto(entity);
  await button(page, "Actions for prices.csv").click();
  const [chooser] = await Promise.all([
    page.waitForEvent("filechooser"),
    menuItem(page, "Upload the next version").click(),
  ]);
  await chooser.setFiles(app.server.file("short.csv", prices(0, 8, 200)));
  const card = page.getByRole("group", { name: "Next version" });
  await text(card).toMatch(
    /8 rows in common, 8 changed .* 12 removed Why it waits .*would drop 12 of the 20 rows/,
  );
  expect(await button(page, "Save to the master").isDisabled()).toBe(true);
  await expectAccessible(page);

  await link(page, "Back to the datasets").click();
  await text(page.getByRole("region", { name: "Waiting for review" })).toMatch(
    /short.csv .*Would be version 2 of prices/,
  );
  await link(page, "Review short.csv").click();
  await card.getByRole("radio", { name: "Batches" }).check();
  await settled(page);
  await text(page.getByRole("group", { name: "After saving" })).toContain("Records 20 ");
  await card.getByRole("radio", { name: "Snapshot" }).check();
  await card.getByLabel("Confirm the loss").check();
  await text(page.getByRole("status")).toContain("Saving removes 12 records");
  await save(page);
  await text(news()).toContain("short.csv is now version 2");
  await text(page.getByRole("main")).toContain("8 records");
});

test("a file named like a dataset is asked about, and batches become a snapshot only on confirmation", async () => {
  const { page } = app;
  const { entity } = await withDataset(app, "Batches", prices(0, 20));
  const dialog = page.getByRole("dialog");
  await page.goto(entity);
  await page.getByText("In the master").waitFor();
  await drop(page, "prices 2.csv", "Ticker,Size\nXYZ,1\n");
  await text(dialog).toMatch(/A new dataset.*The next version of prices/);
  await button(dialog, "Cancel").click();
  await drop(page, "Prices_April_final.csv", prices(20, 30));
  await text(dialog).toMatch(/The next version of prices.*A new dataset/);
  await button(dialog, "Upload").click();
  await text(news()).toContain("added as a batch Disjoint 10 new rows");

  await link(page, "v2").click();
  await page.getByRole("radio", { name: "Snapshot" }).click();
  await text(dialog).toContain("would keep only the last of its 2 batches. Confirm the loss to go on.");
  await button(dialog, "Cancel").click();
  await expect.poll(() => page.getByRole("radio", { name: "Batches" }).isChecked()).toBe(true);
  await page.getByRole("radio", { name: "Snapshot" }).click();
  await button(dialog, "Drop them").click();
  await text(page.getByRole("main")).toContain("10 records");

  await upload("ragged.csv", prices(20, 31).replace("Firm 25", "Firm, 25"));
  await text(dialog).toContain("line 7");
  await expectAccessible(page);
  await button(dialog, "Set broken rows aside").click();
  await text(news()).toContain("ragged.csv is now version 3");
  await text(page.getByRole("navigation", { name: "Dataset", exact: true })).toContain("Rejects 1");
});
