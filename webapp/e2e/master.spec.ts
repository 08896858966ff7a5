import { beforeAll, expect, test } from "vitest";
import { cellsOf, expectQueryGivesView, exportedLines } from "./grids";
import { expectAccessible, sample, text, useApp } from "./harness";
import { HOSTILE } from "./steps";

const app = useApp();
let master: string;

const button = (name: string) => app.page.getByRole("button", { name, exact: true });
const records = () => app.page.getByRole("region", { name: "Records" });
const panel = () => app.page.getByRole("complementary", { name: "Record" });
const range = () => text(app.page.locator("cv-pager").getByRole("status").first());
const column = async (name: string) => {
  const [headings = [], ...rows] = await cellsOf(records());
  return rows.map((row) => row[headings.indexOf(name)]);
};

async function addFilter(attribute: string, test: string, value?: string): Promise<void> {
  await button("Filter").click();
  await app.page.getByRole("option", { name: attribute }).click();
  await app.page.getByLabel("Test").selectOption({ label: test });
  if (value !== undefined) await app.page.getByLabel("Value", { exact: true }).fill(value);
  await button("Add the filter").click();
}

beforeAll(async () => {
  master = `${await app.server.load("Trades", sample("trades"))}/master`;
});

test("the grid fills the window, pages, and marks what a search finds", async () => {
  const { page } = app;
  await page.goto(`${master}?size=25`);
  await range().toBe("1–25 of 208 records");
  expect(await page.evaluate(() => document.documentElement.scrollHeight)).toBe(900);
  await button("Next page").click();
  await range().toBe("26–50 of 208 records");

  await page.getByLabel("Search records").pressSequentially("d41038");
  await expect.poll(() => column("TradeId")).toContain("TRD410384");
  await text(records().locator("mark").first()).toBe("D41038");
  await text(records().getByRole("cell", { name: "Conflict" })).toBe("2545000 Conflict: 2-risk has 2570000");
  await expectAccessible(page);
  await page.getByLabel("Search records").fill("no such text");
  await button("Clear the search").click();
  await range().toBe("1–25 of 208 records");
});

test("filters, sorting and columns survive a reload, and decide the export and the query", async () => {
  const { page } = app;
  await page.goto(master);
  await addFilter("Currency", "is", "GBP");
  await addFilter("Currency", "is", "CHF");
  await addFilter("Quantity", "is at least", "4,200,000");
  await addFilter("TradeDate", "is before", "2025-03-20");
  await button("Price").click();
  await page.locator("th[aria-sort=ascending]").getByRole("button").click();
  await button("Columns").click();
  await page.getByRole("option", { name: "Trader" }).click();
  await page.getByRole("switch", { name: "Hide 2 derived attributes" }).check();
  await expectAccessible(page);

  await page.reload();
  await text(page.getByRole("group", { name: "Filters" })).toContain(
    "Currency is GBP or CHF Quantity is at least 4200000 TradeDate is before 2025-03-20",
  );
  await expect
    .poll(() => column("TradeId"))
    .toEqual(["TRD410425", "TRD410272", "TRD410156", "TRD410503", "TRD410328", "TRD410491", "TRD410142"]);
  const [headings = []] = await cellsOf(records());
  expect(headings).toHaveLength(14);
  expect(["Trader", "Desk", "By Book"].filter((name) => headings.includes(name))).toEqual([]);
  expect((await exportedLines(page)).map((line) => line.split(",")[0])).toEqual([
    "TradeId",
    ...(await column("TradeId")),
  ]);
  await expectQueryGivesView(page, "Records");

  await button("Remove the filter on Quantity").click();
  await text(page.getByRole("group", { name: "Filters" })).not.toContain("Quantity");
  await addFilter("TradeId", "is empty");
  await text(page.getByRole("main")).toContain("No record passes these filters");
});

test("a conflict opens its record by keyboard, with every source and the reason", async () => {
  const { page } = app;
  await page.goto(master);
  await page.getByRole("link", { name: "Conflicts" }).click();
  await text(page.getByRole("group", { name: "Conflicts by attribute" })).toBe(
    "All attributes GrossValue 3 Quantity 2",
  );
  await button("Quantity 2").click();
  await range().toBe("2 conflicts");
  expect(await exportedLines(page)).toHaveLength(3);
  await expectQueryGivesView(page, "Conflicts");

  const rows = page.getByRole("region", { name: "Conflicts" }).locator("tbody tr");
  await rows.first().press("ArrowDown");
  await page.keyboard.press("Enter");
  await text(panel().getByRole("heading")).toBe("TRD410419");
  await page.reload();
  await expect
    .poll(async () => (await cellsOf(panel()))[1]?.slice(0, 4))
    .toEqual(["Quantity", "1635000", "1635000 won", "1660000 lost"]);
  await text(panel().locator(".reason")).toMatch(/priority/);
  await panel().getByLabel("Explain every value").check();
  await expect.poll(() => panel().locator(".reason").count()).toBeGreaterThan(10);
  await expectAccessible(page);

  await page.keyboard.press("Escape");
  await panel().waitFor({ state: "detached" });
  await text(page.locator(":focus")).toContain(
    "TRD410419 Quantity 1635000 1660000 1-front-office 2-risk Qty",
  );
});

test("a record shows its details", async () => {
  const { page } = app;
  await page.goto(`${await app.server.load("Settlements", sample("settlements"))}/master`);
  await records().getByRole("cell", { name: "000405907" }).click();
  const details = page.getByRole("region", { name: "Details from 3-payment-legs" });
  await expect
    .poll(async () => (await cellsOf(details)).map((row) => row[3]))
    .toEqual(["LegType", "PRINCIPAL", "INTEREST", "FEE"]);
  expect(await exportedLines(page, panel())).toHaveLength(4);
  await expectQueryGivesView(page, "Details from 3-payment-legs");
});

test("a link to what is gone offers a way out", async () => {
  const { page } = app;
  await page.goto(`${master}?filter=Gone:equals:1&sort=up:Gone&record=gone`);
  await text(panel()).toContain("This master has no such record");
  await button("Back to the records").click();
  await text(page.getByRole("alert")).toContain("There is no attribute Gone");
  await button("Reset the view").click();
  await range().toBe("1–50 of 208 records");

  await page.goto(`${master}?version=99`);
  await page.getByRole("link", { name: "Show the current master" }).click();
  await range().toBe("1–50 of 208 records");
});

test("an earlier version says so, and hostile text stays text", async () => {
  const { page, server } = app;
  const file = (name: string, value: string) =>
    server.file(name, `Id,${HOSTILE}\nK-101,${value}\nK-205,b\nK-309,c\nK-412,d\n`);
  await server.load("Odd", file("first.csv", HOSTILE));
  const odd = await server.load("Odd", file("second.csv", "<b>later</b>"));
  await page.goto(`${odd}/master?version=1&search=<img`);
  await text(page.getByRole("main")).toContain("This is version 1, an earlier master");
  await expect
    .poll(() => cellsOf(records()))
    .toEqual([
      ["Id", HOSTILE],
      ["K-101", HOSTILE],
    ]);
  await records().getByRole("cell", { name: "K-101" }).click();
  await text(panel()).toContain("from 1 of 1 dataset");
  await page.getByRole("link", { name: "Show the current master" }).click();
  await text(panel()).toContain("<b>later</b>");
  expect(await page.locator("main img").count()).toBe(0);
});

test("a wide master reaches its last column, and brings a match into sight", async () => {
  const { page, server } = app;
  const line = (prefix: string) =>
    Array.from({ length: 150 }, (_, column) => `${prefix}${column}x`).join(",");
  const wide = await server.load("Wide", server.file("wide.csv", ["name", "1-", "2-"].map(line).join("\n")));
  await page.goto(`${wide}/master`);
  await expect
    .poll(async () => {
      await records().evaluate((scroller) => scroller.scrollBy(100_000, 0));
      return records().getByRole("columnheader").count();
    })
    .toBe(150);
  await page.goto(`${wide}/master?search=2-140x`);
  await expect.poll(async () => (await records().locator("mark").boundingBox())?.x).toBeLessThan(1400);
});
