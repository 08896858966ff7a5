import { beforeAll, expect, test } from "vitest";
import { cellsOf, expectQueryGivesView } from "./grids";
import { expectAccessible, sample, text, useApp } from "./harness";
import { HOSTILE } from "./steps";

const app = useApp();
let trades: string;

const button = (name: string) => app.page.getByRole("button", { name, exact: true });
const attribute = (name: string) => app.page.getByRole("row").filter({ has: button(`More for ${name}`) });
const attributeNames = async (entity: string) => {
  const found = await app.server.graphql<{ entity: { attributes: { nodes: { name: string }[] } } }>(
    "query ($entity: String) { entity(name: $entity) { attributes { nodes { name } } } }",
    { entity },
  );
  return found.entity.attributes.nodes.map(({ name }) => name);
};

/** Opens the mappings of a copy of the trades that a test may change. */
async function openCopy(name: string): Promise<void> {
  await app.page.goto(`${await app.server.load(name, sample("trades"))}/mappings`);
}

beforeAll(async () => {
  trades = await app.server.load("Trades", sample("trades"));
});

test("each attribute lists its columns with their evidence, and narrows to a dataset", async () => {
  const { page } = app;
  await page.goto(`${trades}/mappings`);
  await text(attribute("Quantity")).toMatch(
    /^Quantity Numeric · in 99% of records 2 1-front-office Quantity New .* 2-risk Qty Same .*98\.9% of 188 rows\. ?2 conflicts/,
  );
  await expectAccessible(page);
  await page.getByLabel("Dataset", { exact: true }).selectOption({ label: "3-ledger" });
  await page.waitForURL(/dataset=/);
  await page.reload();
  await text(page.locator("cv-pager")).toBe("8 attributes");
  await text(attribute("GrossValue")).toContain("and 1 from other datasets");
  await page.getByRole("link", { name: "3 conflicts" }).click();
  await text(page.locator("cv-pager")).toBe("3 conflicts");

  await page.goto(`${trades}/mappings?dataset=gone`);
  await page.getByRole("link", { name: "Show all the mappings" }).click();
  await text(page.locator("cv-pager")).toBe("17 attributes");
});

test("a derived attribute shows its lookup table", async () => {
  const { page } = app;
  await page.goto(`${trades}/mappings`);
  await attribute("Desk").getByRole("link", { name: "Lookup table" }).click();
  await page.waitForURL(/lookup=Desk/);
  await page.reload();
  await expect.poll(() => cellsOf(page.getByRole("dialog"))).toContainEqual(["LDNLIQ", "Treasury"]);
  await expectAccessible(page);
  await expectQueryGivesView(page, "Lookup table");
  await button("Close").click();
  await page.waitForURL(/mappings$/);
});

test("the lineage has a line for each mapping, and picks out those of an attribute", async () => {
  const { page } = app;
  await page.goto(`${trades}/mappings?view=lineage`);
  const diagram = page.getByRole("figure");
  await diagram.getByRole("link", { name: "Currency" }).focus();
  await text(diagram.locator(".cards .lit")).toBe("Currency RiskKey Ccy Currency");
  // 29 columns, two more sections of the composite, and two determined columns.
  expect(await diagram.locator(".side > svg path").count()).toBe(33);
  await expectAccessible(page);
  await page.keyboard.press("Enter");
  await text(page.locator("cv-pager")).toBe("1 attribute");
  await text(attribute("Currency")).toContain("2-risk Ccy Same");
});

test("a removed column is found again, and can fill a new attribute", async () => {
  const { page } = app;
  await openCopy("Columns");
  await button("Remove Qty of 2-risk from Quantity").click();
  await button("Remove").click();
  await text(page.getByRole("region", { name: "Columns that fill no attribute" })).toContain(
    "Qty 2-risk Skipped",
  );
  await text(page.getByRole("main")).toContain("· 3 conflicts");
  await button("Add a column to Quantity").click();
  await text(page.getByRole("listbox")).toMatch(/^Likely Qty 2-risk, skipped/);
  await expectAccessible(page);
  await page.keyboard.press("Enter");
  await text(attribute("Quantity")).toContain("2-risk Qty Same");

  await button("New attribute").click();
  await page.getByRole("textbox", { name: "Name" }).fill("Price");
  await button("Create").click();
  await text(page.getByRole("dialog")).toContain("There is already an attribute Price");
  await page.getByRole("textbox", { name: "Name" }).fill(HOSTILE);
  await button("Create").click();
  await text(attribute(HOSTILE)).toContain("No column fills it yet");
  await button(`Add a column to ${HOSTILE}`).click();
  await page.getByRole("option", { name: "DV01" }).click();
  await text(page.getByRole("dialog")).toContain("No other column starts DV01");
  await button("Move").click();
  await text(attribute(HOSTILE)).toContain("in 93.3% of records 1 2-risk DV01");
  expect((await attributeNames("Columns")).slice(-4)).toEqual(["PV", "String 2", "By Book", HOSTILE]);

  await button("Remove Desk of 2-risk from Book").click();
  await button("Remove").click();
  await text(attribute("Desk")).toContain("2-risk Desk New");
  expect(await page.locator("main img").count()).toBe(0);
});

test("attributes are renamed, reordered and deleted, and a refusal says why", async () => {
  const { page } = app;
  const choose = async (name: string, action: string) => {
    await button(`More for ${name}`).click();
    await page.getByRole("menuitem", { name: action }).click();
  };
  await openCopy("Attributes");
  await choose("Trader", "Rename");
  await page.getByRole("textbox", { name: "Name" }).fill("Dealer");
  await page.keyboard.press("Enter");
  await attribute("Dealer").waitFor();

  await button("Reorder").click();
  await button("Move Dealer to the top").press("Enter");
  await text(page.getByRole("listitem").first()).toBe("1 Dealer");
  await button("Move Dealer down").press("Enter");
  await text(page.getByRole("listitem").nth(1)).toBe("2 Dealer");
  await page.keyboard.press("Enter");
  await expectAccessible(page);
  await button("Save").click();
  await expect
    .poll(async () => (await attributeNames("Attributes")).slice(0, 4))
    .toEqual(["TradeId", "TradeDate", "Dealer", "Book"]);

  await choose("Status", "Delete");
  await button("Delete").click();
  await attribute("Status").waitFor({ state: "detached" });
  await button("Map Status of 1-front-office").click();
  await page.getByRole("option", { name: "Add as a new attribute" }).click();
  await attribute("Status").waitFor();

  await choose("TradeId", "Delete");
  await button("Delete").click();
  await text(page.getByRole("alert")).toContain("joins on TradeId");
});

test("an attribute's rule and the priority decide which value wins", async () => {
  const { page, server } = app;
  const values = async () => {
    const found = await server.graphql<{ entity: { recordsByKey: { quantity: string; gross: string }[] } }>(`{
      entity(name: "Rules") {
        recordsByKey(keys: [["TRD410384"], ["TRD410105"]]) { quantity: value(attribute: "Quantity") gross: value(attribute: "GrossValue") }
      }
    }`);
    const [first, second] = found.entity.recordsByKey;
    return [first?.quantity, second?.gross];
  };
  await openCopy("Rules");
  await button("Priority: survivorship of Quantity").click();
  await page.getByRole("radio", { name: "Own order" }).check();
  await button("Move 2-risk up").click();
  await expectAccessible(page);
  await button("Save").click();
  await expect.poll(values).toEqual(["2570000", "3866982.00"]);

  await button("Priority").click();
  await button("Move 3-ledger to the top").click();
  await button("Save").click();
  await expect.poll(values).toEqual(["2570000", "3866994.50"]);

  for (const rule of ["Most recent", "Most frequent", "Longest", "Priority"]) {
    await page.getByRole("button", { name: "survivorship of Quantity" }).click();
    await page.getByRole("radio", { name: new RegExp(`^${rule}`) }).check();
    await button("Save").click();
    await button(`${rule}: survivorship of Quantity`).waitFor();
  }
  expect(await values()).toEqual(["2545000", "3866994.50"]);
});
