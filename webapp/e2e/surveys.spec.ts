import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Locator, Page } from "playwright-core";
import { beforeAll, expect, test } from "vitest";
import { ESTATE, trade, trades, zipOf } from "./estates";
import { cellsOf } from "./grids";
import { downloaded, expectAccessible, text, useApp } from "./harness";
import { button, HOSTILE } from "./steps";

const app = useApp();

const figures = (page: Page): Locator => page.locator(".headline");
const tab = (page: Page, name: string): Locator =>
  page.getByRole("navigation", { name: "Findings" }).getByRole("link", { name });
const rowsOf = (page: Page, name: string) =>
  expect.poll(async () => (await cellsOf(page.getByRole("region", { name, exact: true }))).slice(1));

let survey: string;
beforeAll(() => {
  survey = app.server.survey(app.server.tree("estate", ESTATE), "--no-adopt");
});

test("a folder is surveyed with its subfolders, and a newer copy takes its place", async () => {
  const { page, server } = app;
  const folder = server.tree("march", ESTATE);
  await page.goto("/");
  await page.getByRole("link", { name: "Survey a folder of feeds" }).click();
  await page.getByLabel("Folder", { exact: true }).setInputFiles(folder);
  await text(page.getByRole("dialog")).toContain("8 files");
  await button(page.getByRole("dialog"), "Survey").click();
  await text(figures(page)).toMatch(
    /Feeds 6 in 6 files Entities 3 Can be switched off 1 of 6 feeds .* 28.2% of 1,630/,
  );
  await text(page.getByRole("heading", { level: 1 })).toBe("march");
  await tab(page, "Unreadable").click();
  await rowsOf(page, "Unreadable files").toEqual([
    ["broken.xlsx", expect.stringContaining("not a readable .xlsx")],
  ]);

  rmSync(join(folder, "trades/desk"), { recursive: true });
  server.tree("march", { "trades/london/sample.csv": trades(5, 45, "TradeId", "Price", "ProductCode") });
  await page.getByLabel("Folder", { exact: true }).setInputFiles(folder);
  await text(page.getByRole("dialog")).toContain("1 file will leave it: trades/desk/extract.csv");
  await button(page, "Survey again").click();
  await tab(page, "Retirement list").click();
  await rowsOf(page, "Retirement list").toEqual([
    expect.arrayContaining(["trades/london/sample.csv", "40", "120"]),
  ]);
});

test("a zip is surveyed, goes stale when its files change, and is deleted", async () => {
  const { page, server } = app;
  await page.goto("/surveys");
  await page.getByLabel("Zip", { exact: true }).setInputFiles(server.file("april.zip", "Not a zip"));
  await page.getByRole("dialog").getByLabel("Name").fill(HOSTILE);
  await page.keyboard.press("Enter");
  await text(page.getByRole("alert")).toContain("april.zip is no zip with tables in it");
  await page.getByLabel("Zip", { exact: true }).setInputFiles(server.file("may.zip", zipOf(ESTATE)));
  await text(figures(page)).toContain("Feeds 6 in 6 files");
  expect(await page.getByRole("alert").count()).toBe(0);

  await server.graphql(
    'mutation ($id: ID!) { removeSurveyFiles(survey: $id, paths: ["products.csv"]) { id } }',
    {
      id: page.url().split("/").at(-1),
    },
  );
  await page.getByRole("link", { name: "All surveys" }).click();
  await text(page.getByRole("row", { name: HOSTILE })).toContain("Files changed 6 feeds in 3 entities");
  await expectAccessible(page);
  await page.getByRole("link", { name: HOSTILE }).click();
  expect(await button(page, "Adopt…").isDisabled()).toBe(true);
  await button(page, "Survey again").click();
  await text(figures(page)).toContain("Feeds 5 in 5 files Entities 2");

  const address = page.url();
  await button(page, "Actions for this survey").click();
  await page.getByRole("menuitem", { name: "Delete…" }).click();
  await button(page.getByRole("dialog"), "Delete").click();
  await page.waitForURL("**/surveys");
  await page.goto(address);
  await text(page.getByRole("main")).toContain("There is no such survey");
});

test("a dropped folder is uploaded with its progress shown, and that can be cancelled", async () => {
  const { page, server } = app;
  await page.route("**/graphql", (route) =>
    route.request().headers()["content-type"]?.startsWith("multipart") ? undefined : route.continue(),
  );
  await page.goto("/surveys");
  await button(page, "Survey a folder").waitFor();
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files: [server.tree("dropped", ESTATE)], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"] as const) {
    await session.send("Input.dispatchDragEvent", { type, x: 700, y: 500, data });
  }
  await text(page.getByRole("dialog")).toContain("8 files");
  await button(page.getByRole("dialog"), "Survey").click();
  const progress = page.getByRole("region", { name: "Progress" });
  await text(progress).toMatch(/Upload the files of dropped 0 B of [\d.]+ kB/);
  await button(progress, "Cancel").click();
  await text(page.getByRole("main")).toContain("It has no files yet");
});

test("the map leads by keyboard from the entities to a feed, and has a table", async () => {
  const { page } = app;
  await page.goto(survey);
  const map = page.getByRole("region", { name: "Map of the estate" });
  await text(map.locator("figure")).toMatch(
    /^Settlements .* Refers to Trades Trades 1 can go 4 feeds · 120 records Refers to Products Products 1 feed/,
  );
  await expectAccessible(page);
  await map.getByRole("link", { name: "Table" }).click();
  await rowsOf(page, "Entities").toContainEqual(["Trades", "TradeId", "4", "1", "120", "40.3%"]);
  await rowsOf(page, "Relationships").toContainEqual([
    "Settlements",
    "TradeId",
    "Trades",
    "TradeId",
    "30 of 30",
  ]);
  await page.goBack();

  await map.getByRole("link", { name: /^Trades/ }).press("Enter");
  const group = page
    .getByRole("listitem")
    .filter({ hasText: "booked.csv" })
    .getByRole("group", { name: "Can go" });
  await button(group, "extract.csv").press("Enter");
  const panel = page.getByRole("complementary", { name: "Feed" });
  await text(panel).toMatch(
    /It can go.* Others hold 100% of its cells trades\/booked.csv 100% trades\/margins.csv 66.7%/,
  );
  await page.keyboard.press("Escape");
  await text(page.locator(":focus")).toBe("extract.csv");
  await page.keyboard.press("Enter");
  await button(panel, "trades/booked.csv").click();
  await page.waitForURL(/booked/);
  await page.reload();
  await text(panel).toContain(`It alone has 260 cells ${HOSTILE} 120`);
  await expectAccessible(page);
});

test("the tables give each feed's redundancy, its attributes, the near misses and the disagreements", async () => {
  const { page } = app;
  await page.goto(`${survey}?tab=feeds`);
  await button(page, "Entity: All entities").click();
  await page.getByRole("option", { name: "Trades" }).click();
  await button(page, "Held elsewhere").click();
  await page.waitForURL(/sort=/);
  await page.reload();
  await rowsOf(page, "Redundancy").toMatchObject([
    ["trades/booked.csv", "Stays", "120", "600", "56.7%", expect.stringContaining("260 cells")],
    ["trades/margins.csv", "Stays", "80", "240", "66.7%", "80 cells in Margin"],
    ["trades/audit.csv", "Stays", "50", "150", "99.3%", "1 cell in Amount"],
    ["trades/desk/extract.csv", "Can go", "50", "150", "100%", "Nothing"],
  ]);

  await tab(page, "Matrix").click();
  const marks = page
    .getByRole("region", { name: "Matrix" })
    .getByRole("row", { name: "margins.csv" })
    .locator("td[title]");
  await expect
    .poll(() => marks.evaluateAll((cells: HTMLElement[]) => cells.map(({ title }) => title)))
    .toEqual(["TradeId: All held elsewhere", "Amount: All held elsewhere", "Margin: It alone has 80 cells"]);
  await expectAccessible(page);

  await tab(page, "Near misses").click();
  await rowsOf(page, "Near misses").toEqual([["trades/margins.csv", "Margin", "trades/booked.csv", "80"]]);
  await tab(page, "Disagreements").click();
  await rowsOf(page, "Disagreements").toContainEqual([
    "trades/audit.csv",
    "trades/booked.csv",
    "1 of 150",
    "0.7%",
    "Amount (1)",
  ]);
});

test("a value or a header is found in every feed", async () => {
  const { page } = app;
  await page.goto(`${survey}?tab=search`);
  await page.getByLabel("Column or value").fill(trade(3).toLowerCase());
  await page.keyboard.press("Enter");
  await rowsOf(page, "Columns found").toEqual([
    ["settlements.csv", "TradeId", "Values", "5", "4"],
    ["trades/booked.csv", "TradeId", "Values", "1", "4"],
    ["trades/margins.csv", "TradeId", "Values", "1", "4"],
  ]);
  await page.getByLabel("Column or value").fill("onerror");
  await page.keyboard.press("Enter");
  await rowsOf(page, "Columns found").toEqual([["trades/booked.csv", HOSTILE, "Header", "120", ""]]);
  await expectAccessible(page);
  await button(page, "Values").click();
  await page.getByRole("heading", { name: "Nothing was found for “onerror”" }).waitFor();
});

test("the report downloads in each of its forms", async () => {
  const { page } = app;
  await page.goto(survey);
  const report = async (name: string): Promise<string> => {
    await button(page, "Report").click();
    return (await downloaded(page, () => page.getByRole("menuitem", { name }).click())).content.toString();
  };
  expect(await report("Web page")).toContain("extract.csv");
  expect(await report("Excel workbook")).toMatch(/^PK/);
  expect(JSON.parse(await report("JSON"))).toMatchObject({ retire: ["trades/desk/extract.csv"] });
});
