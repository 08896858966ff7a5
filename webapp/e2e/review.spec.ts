import { expect, test } from "vitest";
import { expectAccessible, sample, text, useApp } from "./harness";
import { button, column, createEntity, HOSTILE, review, save, settled, toasts } from "./steps";

const app = useApp();
const card = (name: string) => app.page.getByRole("group", { name, exact: true });
const mapping = (id: string) => button(column(app.page, id), /^Mapping/);

async function reviewRisk(entity: string): Promise<void> {
  const path = await app.server.load(entity, sample("trades/1-front-office.csv"));
  await review(app.page, path, sample("trades/2-risk.csv"));
}

async function savedColumns(entity: string) {
  interface Dataset {
    columns: { nodes: { id: string; name: string; type: string; mapping: { kind: string } }[] };
  }
  const found = await app.server.graphql<{ entity: { datasets: { nodes: Dataset[] } } }>(
    "query ($entity: String) { entity(name: $entity) { datasets { nodes { columns(first: 500) { nodes { id name type mapping { kind } } } } } } }",
    { entity },
  );
  return found.entity.datasets.nodes.at(-1)?.columns.nodes ?? [];
}

test("the proposal is shown with its evidence, and survives a reload", async () => {
  const { page } = app;
  await reviewRisk("Shown");
  await text(card("After saving")).toContain(
    "Records 200 → 206 Rows that find a record 188 of 194 Conflicts 0 → 2",
  );
  await text(mapping("RiskKey")).toBe("Composite of Book + Currency + Side");
  await text(mapping("Desk")).toBe("Determined by Book");
  expect(await button(column(page, "Ref"), "Part of the primary key").getAttribute("aria-pressed")).toBe(
    "true",
  );
  expect(await column(page, "Dealt").getByLabel("Date order").inputValue()).toBe("Day first");

  await button(column(page, "Qty"), "See 2 rows that disagree").click();
  await page.reload();
  await expect.poll(() => column(page, "Qty").getByRole("row").count()).toBe(3);
  await expectAccessible(page);
  await page.getByRole("link", { name: "194 rows" }).click();
  await text(page.getByRole("region", { name: "The file's rows" })).toMatch(/^Ref Dealt/);
});

test("a mapping is changed by keyboard, and goes back to the suggestion", async () => {
  const { page } = app;
  await reviewRisk("Remapped");
  const dialog = page.getByRole("dialog");
  await mapping("Qty").press("Enter");
  await text(dialog.getByRole("listbox")).toMatch(/^Likely Quantity/);
  await expectAccessible(page);
  await page.keyboard.type("pric");
  await page.keyboard.press("Enter");
  await text(mapping("Qty")).toBe("Same as Price");
  await text(column(page, "Qty")).toContain("rows that disagree");
  await button(column(page, "Qty"), "Go back to the suggestion").click();
  await text(mapping("Qty")).toBe("Same as Quantity");

  await mapping("RiskKey").click();
  await button(dialog, "Add as new").click();
  await text(card("After saving")).toContain("RiskKey");
  await mapping("RiskKey").click();
  await button(dialog, "Composite of").click();
  for (const name of [/^Book/, /^Currency/, /^Side/]) await dialog.getByRole("option", { name }).click();
  await button(dialog, "Apply").click();
  await text(card("After saving")).not.toContain("RiskKey");
  await text(mapping("RiskKey")).toBe("Composite of Book + Currency + Side");
});

test("rapid edits over a slow network show at once and never flicker, and Save takes the last one typed", async () => {
  const { page } = app;
  await reviewRisk("Rapid");
  const network = await page.context().newCDPSession(page);
  await network.send("Network.enable");
  await network.send("Network.emulateNetworkConditions", {
    offline: false,
    latency: 200,
    downloadThroughput: -1,
    uploadThroughput: -1,
  });
  const seen = await mapping("Px").evaluateHandle((element) => {
    const texts = new Array<string>();
    const observer = new MutationObserver(() => texts.push(element.ariaLabel ?? ""));
    observer.observe(element, { attributeFilter: ["aria-label"] });
    return texts;
  });
  for (const choice of ["Skip", "Add as new", "Skip", "Add as new"]) {
    await mapping("Px").click();
    await button(page.getByRole("dialog"), choice).click();
  }
  await column(page, "Ccy").getByLabel("Type").selectOption("String");
  const name = column(page, "Px").getByLabel("Name");
  await name.fill("Risk price");
  await settled(page);
  expect(await seen.jsonValue()).toEqual(
    ["Skip", "Add as new", "Skip", "Add as new"].map((kind) => `Mapping: ${kind}`),
  );
  expect(await name.inputValue()).toBe("Risk price");
  await column(page, "Desk").getByLabel("Name").fill(HOSTILE);
  await save(page);
  expect(await savedColumns("Rapid")).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ id: "Px", name: "Risk price", mapping: { kind: "NEW" } }),
      expect.objectContaining({ id: "Ccy", type: "STRING" }),
      expect.objectContaining({ id: "Desk", name: HOSTILE }),
    ]),
  );
});

test("a type or key that the data does not bear out blocks Save until it is resolved", async () => {
  const { page } = app;
  await review(page, await createEntity(app, "Blocked"), sample("trades/1-front-office.csv"));
  await column(page, "Book").getByLabel("Type").selectOption("Date");
  await text(page.getByRole("status")).toContain("Resolve 1 problem to save.");
  expect(await column(page, "Book").getByLabel("Type").inputValue()).toBe("DATE");
  expect(await button(page, "Save to the master").isDisabled()).toBe(true);
  await expectAccessible(page);
  await button(column(page, "Book"), "Go back to the suggestion").click();

  for (const id of ["Book", "TradeId"]) await button(column(page, id), "Part of the primary key").click();
  await button(page, "Primary key: Book").waitFor();
  await page.getByLabel("Allow repeated keys").check();
  await text(page.getByRole("status")).toContain("Saving adds 200 records");
  await button(card("Key"), "Use the suggestion").click();
  await button(page, "Primary key: TradeId").waitFor();
});

test("doubtful columns are filtered, and stay listed as they are settled", async () => {
  const { page, server } = app;
  const rows = Array.from({ length: 12 }, (_, row) => `K${row},${row + 1}/03/2025,04/${12 - row}/2024\n`);
  await review(
    page,
    await createEntity(app, "Doubted"),
    server.file("dates.csv", `Id,Opened,Closed\n${rows.join("")}`),
  );
  await button(page, "Doubtful 2").click();
  await button(page, "Change 2 columns").waitFor();
  await expectAccessible(page);
  await button(column(page, "Closed"), "Confirm").click();
  await column(page, "Opened").getByLabel("Date order").selectOption("Day first");
  await expect.poll(() => column(page, "Opened").getByLabel("Type").inputValue()).toBe("DATE");
  await text(card("Show")).toContain("Doubtful 0");
  await button(column(page, "Opened"), "Distribution").click();
  await text(page.getByRole("dialog")).toMatch(/Rows by range 2025-03-01/);
});

test("the join can be dropped, or made from any columns", async () => {
  const { page } = app;
  await reviewRisk("Joined");
  await button(page, /^Join:/).click();
  await page.getByRole("option", { name: "No join" }).click();
  await text(card("After saving")).toContain("200 → 394");
  await button(page, /^Join:/).click();
  await page.getByRole("option", { name: "Join on other columns" }).click();
  for (const name of [/^Ref/, /^Ccy/, /^TradeId/, /^Currency/])
    await page.getByRole("option", { name }).click();
  await expectAccessible(page);
  await button(page, "Join").click();
  await text(card("After saving")).toContain("200 → 206");
  await button(page, "Join: Ref + Ccy → TradeId + Currency").waitFor();
  await page.getByLabel("Shape").selectOption("One row to many records");
  await text(card("After saving")).toContain(
    "Records 200 Rows that find a record 188 of 194 Rows kept as details 6",
  );
});

test("reading options change the columns, and a coarser key groups the rows", async () => {
  const { page, server } = app;
  const lines = Array.from(
    { length: 90 },
    (_, line) => `L${100 + line},ORD${100 + (line % 30)},Shop ${line % 30},${line}.25\n`,
  );
  await review(
    page,
    await createEntity(app, "Grouped"),
    server.file("lines.csv", `LineId,OrderId,Shop,Amount\n${lines.join("")}`),
  );
  await button(page, "Group the rows into one record per OrderId").click();
  await text(card("After saving")).toContain("Records 0 → 30");
  await button(card("Key"), "Use the suggestion").click();
  await text(card("After saving")).toContain("Records 0 → 90");

  await review(page, await createEntity(app, "Headless"), sample("trades/3-ledger.csv"));
  expect(await column(page, "#1").getByLabel("Name").inputValue()).toBe("Date 1");
  await button(page, "Reading options").click();
  await page.getByLabel("First row").selectOption("Names the columns");
  await expectAccessible(page);
  await button(page, "Read again").click();
  await text(card("File")).toContain("184 rows and 7 columns");
  await column(page, "TRD410052").waitFor();
});

test("a save that fails keeps the draft and says why, here and in the history", async () => {
  const { page, server } = app;
  await reviewRisk("Failed");
  await server.graphql(
    'mutation ($id: ID!) { changeDraft(id: $id, changes: { columns: [{ id: "Cpty", type: NUMERIC }] }) { id } }',
    { id: page.url().split("/").at(-1) },
  );
  await button(page, "Save to the master").click();
  await text(toasts(page).getByRole("alert")).toMatch(/^Failed: .*2-risk.csv.*Cpty/);
  await text(page.getByRole("region", { name: "Problems and warnings" })).toContain("Cpty");
  await page.getByRole("link", { name: "History" }).click();
  await page.getByRole("link", { name: "Recent jobs" }).click();
  await text(page.getByRole("row", { name: "Failed" })).toMatch(/2-risk.csv.*Cpty/);
  await expectAccessible(page);
});

test("300 columns are searched, filtered and changed in bulk", async () => {
  const { page, server } = app;
  const names = Array.from(
    { length: 300 },
    (_, position) => `${position % 3 === 0 ? "old" : "field"}_${position}`,
  );
  const rows = Array.from({ length: 20 }, (_, row) => names.map((_, position) => `v${position}x${row}`));
  const file = server.file("wide.csv", [names, ...rows].map((cells) => `${cells.join(",")}\n`).join(""));
  await review(page, await createEntity(app, "Wide"), file);
  await page.getByRole("searchbox").fill("field_");
  await button(page, "Change 200 columns").click();
  await page.getByRole("menuitem", { name: "Skip" }).click();
  await text(card("Show")).toContain("All 300 New 100 Skipped 200");
  await text(page.getByRole("status")).toContain("20 records and 100 attributes");
  await page.getByRole("searchbox").fill("");
  await button(page, "Change 300 columns").waitFor();
  await button(page, "New 100").click();
  await page.reload();
  await text(page.getByRole("status")).toContain("1–50 of 100 columns");
  await column(page, "old_147").scrollIntoViewIfNeeded();
  expect((await button(page, "Save to the master").boundingBox())?.y).toBeGreaterThanOrEqual(0);
  await save(page);
  expect((await savedColumns("Wide")).filter(({ mapping }) => mapping.kind === "SKIP")).toHaveLength(200);
});
