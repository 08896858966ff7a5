import { expect, test } from "vitest";
import { exportedLines } from "./grids";
import { expectAccessible, sample, text, useApp } from "./harness";
import { create, group, openTab, pick, reconcile, region, rowsOf, tabs } from "./reconciling";
import { button, HOSTILE } from "./steps";

const app = useApp();

const payment = (n: number, amount = `${n * 37 + 100}.50`): string => `PAY-${7000 + n * 13},${amount}`;
const payments = (from: number, to: number): string[] =>
  Array.from({ length: to - from }, (_, at) => payment(from + at));
const file = (name: string, header: string, lines: string[]): string =>
  app.server.file(name, [header, ...lines, ""].join("\n"));
const panel = () => app.page.getByRole("complementary", { name: "The open item" });

test("the samples load, and their findings, amounts and lists are right", async () => {
  const { page } = app;
  await page.goto("/");
  await page.getByRole("link", { name: "Reconciliations" }).click();
  await page.getByText("Pair the rows of two systems").waitFor();
  await expectAccessible(page);
  await button(page, "Load the samples").click();
  await text(page.getByRole("row", { name: "Card terminals" })).toContain("98.3% of 1,180 rows 5 20 0");
  await expectAccessible(page);
  await page.getByRole("link", { name: "Card terminals" }).click();
  await text(region(page, "Result")).toMatch(/97.6% of 594 left rows .* 98.9% of 586 right rows/);
  await text(region(page, "Findings")).toContain("Terminal is terminal_serial in hex 100% of 5 values");
  await rowsOf(page, "Amounts").toContainEqual([
    "Left amount",
    "GBP",
    "59,124.00",
    "57,734.22",
    "1,389.78",
    "97.6%",
  ]);
  await expectAccessible(page);

  await openTab(page, "Breaks");
  await button(region(page, "Breaks"), "Left").click();
  await button(region(page, "Breaks"), "Left").click();
  await page.waitForURL(/down/);
  await text(region(page, "Breaks").locator("tbody tr").first()).toContain("593 224 amount: 24.96 ≠ 25.96");
  await page.getByLabel("Search breaks").fill("224.48");
  await rowsOf(page, "Breaks").toHaveLength(1);
  await region(page, "Breaks").locator("tbody tr").press("Enter");
  await page.waitForURL(/item=180-258/);
  await page.reload();
  await text(panel()).toContain("amount is Value (224.48 against 225.48)");
  await text(panel()).toContain("Terminal 6C8FD158 as 1821364568");
  expect(await region(page, "Breaks").locator("td.marked").count()).toBe(2);
  expect(await exportedLines(page)).toHaveLength(2);
  await expectAccessible(page);
});

test("a baseline has a key that can be chosen, and decisions outlast a new version", async () => {
  const { page } = app;
  const left = file("book.csv", "Ref,Amount", payments(0, 40));
  const right = [payment(0, "1.00"), ...payments(1, 38), `${HOSTILE},9.99`, "OTHER,8.88"];
  await reconcile(app, HOSTILE, left, file("bank.csv", "Reference,Paid", right));
  await text(page.getByRole("heading", { level: 1 })).toBe(HOSTILE);
  await text(region(page, "Baseline")).toMatch(
    /95% of 40 left rows .* At least 38 pairs on the key Ref = Reference/,
  );
  await button(page, "Choose the key").click();
  await pick(page, button(page, /^Left column/), "Amount");
  await pick(page, button(page, /^Right column/), "Paid");
  await expectAccessible(page);
  await button(page, "Estimate").click();
  await text(region(page, "Baseline")).toContain("At least 37 pairs on your key Amount = Paid");

  await openTab(page, "Breaks");
  await region(page, "Breaks").getByText("PAY-7000").first().click();
  await page.getByLabel("Note", { exact: true }).fill(HOSTILE);
  await button(panel(), "Explained").click();
  await text(region(page, "Breaks")).toContain(`Explained Today ${HOSTILE}`);
  await page.getByLabel("Show").selectOption("Open");
  await page.getByText("None has that status").waitFor();
  await page.getByLabel("Show").selectOption("Explained");
  await rowsOf(page, "Breaks").toHaveLength(1);

  await openTab(page, "Only left");
  await region(page, "Only left").getByText("PAY-7494").first().click();
  await button(page, "Find a partner…").click();
  await page.getByLabel("Row 39").check();
  await page.getByLabel("Row 40").check();
  await expectAccessible(page);
  await button(page, "Pair with 2 rows").click();
  await text(tabs(page)).toMatch(/Matched 40 .* Only left 1 Only right 0/);

  await openTab(page, "Matched");
  await region(page, "Matched").getByText("PAY-7013").first().click();
  await button(page, "Undo this pair").click();
  await text(tabs(page)).toMatch(/Matched 39 .* Only left 2 Only right 1 Review 0 Undone 1/);

  await openTab(page, "Overview");
  await page
    .getByLabel("Right file")
    .setInputFiles(file("bank-2.csv", "Reference,Paid", [payment(39), ...right]));
  await text(tabs(page)).toMatch(/Matched 40 .* Only left 1 Only right 1 Review 0 Undone 1/);
  await text(group(page, "Right side")).toMatch(/bank-2.csv 41 rows .* version 2/);
  await openTab(page, "Breaks");
  await text(region(page, "Breaks")).toContain(`Explained Today ${HOSTILE}`);
  await openTab(page, "Undone");
  await region(page, "Undone").getByText("PAY-7013").first().click();
  await button(page, "Leave to the rules").click();
  await text(tabs(page)).toMatch(/Matched 41 .* Only left 0 Only right 0 Review 0 Undone 0/);
  await openTab(page, "History");
  await text(region(page, "Runs")).toMatch(/book.csv bank-2.csv 41 .* book.csv bank.csv 39/);
});

test("ties are confirmed and rejected by keyboard", async () => {
  const { page, server } = app;
  const lines = (side: string) => ["A", "A", "B", "B"].map((code, at) => `${side}${at},${code}`);
  await reconcile(app, "Ties", file("l.csv", "Id,Code", lines("l")), file("r.csv", "Id,Code", lines("r")));
  const code = { columns: ["Code"] };
  const rules = { formatVersion: 1, passes: [{ conditions: [{ left: code, right: code }] }] };
  await server.graphql(
    "mutation ($id: ID!, $rules: JSON) { setRules(reconciliation: $id, rules: $rules) { finished { state } } }",
    { id: page.url().split("/").at(-1), rules },
  );
  await page.goto(`${page.url()}/review`);
  await text(panel()).toMatch(/A tie.* l0 /);
  await expectAccessible(page);
  await page.keyboard.press("j");
  await text(panel()).toContain("l1");
  await page.keyboard.press("y");
  await page.keyboard.press("n");
  await text(tabs(page)).toContain("Undone 1");
  await openTab(page, "Undone");
  await text(region(page, "Undone")).toContain("l2 B");
  await openTab(page, "Matched");
  await text(region(page, "Matched")).toContain("By hand l1 A");
});

test("a broken file can be read another way, and unrelated files have no pairs", async () => {
  const { page, server } = app;
  await server.load("Countries", sample("reference-data/2-countries.csv"));
  await create(app, "Unrelated");
  await expectAccessible(page);
  await page
    .getByLabel("Left file")
    .setInputFiles(file("torn.csv", "Ref,Amount", [...payments(0, 20), "a,b,c,d", ...payments(20, 40)]));
  await text(page.getByRole("alert")).toContain("line 22");
  await button(page, "Reading options").click();
  await page.getByLabel("Set broken rows aside").check();
  await button(page, "Read again").click();
  await text(group(page, "Left side")).toContain("40 rows");
  await pick(page, button(group(page, "Right side"), "Use a dataset"), "2-countries");
  await text(region(page, "Result")).toContain("No pairs");

  await button(page, "Actions for this reconciliation").click();
  await page.getByRole("menuitem", { name: "Rename…" }).click();
  await page.getByLabel("Name", { exact: true }).fill("Nothing alike");
  await button(page, "Rename").click();
  await text(page.getByRole("heading", { level: 1 })).toBe("Nothing alike");
  const address = page.url();
  await button(page, "Actions for this reconciliation").click();
  await page.getByRole("menuitem", { name: "Delete…" }).click();
  await button(page, "Delete").click();
  await page.waitForURL("**/reconciliations");
  await page.goto(address);
  await text(page.getByRole("main")).toMatch(/no such reconciliation/i);
});
