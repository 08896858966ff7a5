// The checks read Converge's own data and folders of files, so they need no outside database.

import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Locator, Page } from "playwright-core";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { cellsOf } from "./grids";
import { downloaded, expectAccessible, text, useApp } from "./harness";
import { button, createEntity, HOSTILE, save, settled } from "./steps";

const folder = mkdtempSync(join(tmpdir(), "converge-checks-"));
const app = useApp({ CONVERGE_CHECK_FOLDER: folder });
afterAll(() => rmSync(folder, { recursive: true }));

function write(name: string, tables: Record<string, string[]>): void {
  mkdirSync(join(folder, name), { recursive: true });
  for (const [table, lines] of Object.entries(tables)) {
    writeFileSync(join(folder, name, `${table}.csv`), `${lines.join("\n")}\n`);
  }
}

const numbered = (rows: number): string[] => [
  "id,name",
  ...Array.from({ length: rows }, (_, row) => `${row},N${row}`),
];
const files = (path: string) => ({ system: "FILES", path });
const field = (within: Page | Locator, label: string) => within.getByLabel(label, { exact: true });
const link = (page: Page, name: string | RegExp) => page.getByRole("link", { name, exact: true });
const summary = (page: Page) => text(page.getByRole("region", { name: "Summary" }));
const report = (page: Page) =>
  expect.poll(async () => (await cellsOf(page.getByRole("region", { name: "Report" }))).slice(1));

write("bank", { people: ["id,city,pay", "1,York,10", "2,York,20", `3,${HOSTILE},5`], legs: numbered(4) });
write("lake", { people: ["id,city,pay", "1,York,10", "2,York,21.5"], legs: numbered(4) });

async function connect(name: string, path: string): Promise<void> {
  await app.server.graphql(
    "mutation ($name: String!, $endpoint: EndpointInput!) { saveConnection(name: $name, endpoint: $endpoint) { id } }",
    { name, endpoint: files(path) },
  );
}

async function saveCheck(check: object): Promise<string> {
  const answer = await app.server.graphql<{ saveCheck: { id: string } }>(
    "mutation ($check: CheckInput!) { saveCheck(check: $check) { id } }",
    {
      check: {
        kind: "COUNT",
        source: files("bank"),
        target: files("lake"),
        items: [{ source: "legs" }],
        ...check,
      },
    },
  );
  return answer.saveCheck.id;
}

async function run(id: string): Promise<string> {
  const answer = await app.server.graphql<{ runCheck: { finished: { id: string } } }>(
    "mutation ($id: ID) { runCheck(id: $id) { finished { id } } }",
    { id },
  );
  return `/runs/${answer.runCheck.finished.id}`;
}

test("the sample check runs from the empty page", async () => {
  const { page } = app;
  await page.goto("/");
  await link(page, "Checks").click();
  await button(page, "Load a sample check").waitFor();
  await expectAccessible(page);
  await button(page, "Load a sample check").click();
  await page.waitForURL("**/runs/*", { timeout: 60_000 });
  await summary(page).toMatch(/^(Passed|Failed).*Source Converge's own data/);
  await text(page.getByRole("region", { name: "Report" })).toContain("Currency = ");
});

test("a connection is tested, saved, imported from and deleted", async () => {
  const { page } = app;
  await createEntity(app, "Legs");
  await page.goto("/checks/connections");
  await button(page, "New connection").click();
  const dialog = page.getByRole("dialog");
  await field(dialog, "Name").fill(HOSTILE);
  await dialog.getByLabel("System").selectOption("Files");
  await field(dialog, "Path").fill("nowhere");
  await button(dialog, "Test").click();
  await text(dialog.getByRole("status")).toContain("no nowhere within the folders");
  await field(dialog, "Path").fill("bank");
  await button(dialog, "Test").click();
  await text(dialog.getByRole("status")).toMatch(/^It works, and has 2 tables\.$/);
  await expectAccessible(page);
  await button(dialog, "Save").click();

  await button(page, "Import as dataset").click();
  await button(dialog, "Choose a table").click();
  await page.getByRole("option", { name: "legs", exact: true }).click();
  await dialog.getByLabel("Into the entity").selectOption({ label: "Legs" });
  await expectAccessible(page);
  await button(dialog, "Import").click();
  await page.waitForURL("**/drafts/*");
  await settled(page);
  await save(page);

  await page.goto("/checks/connections");
  await button(page, "Import as dataset").click();
  await button(dialog, "A query").click();
  await field(dialog, "Query").fill("SELECT * FROM legs UNION ALL SELECT 9, 'N9'");
  await dialog.getByLabel("Into the entity").selectOption({ label: "Legs" });
  await dialog.getByLabel("Take it in as").selectOption({ label: "The next version of legs" });
  await button(dialog, "Import").click();
  await page.waitForURL("**/datasets/*");
  await text(page.getByRole("main")).toContain("5 records");

  await page.goto("/checks/connections");
  await button(page, `Delete ${HOSTILE}`).click();
  await button(dialog, "Delete").click();
  await page.getByRole("heading", { name: "Connect a database or a folder" }).waitFor();
});

test("a saved password is never shown, and stays until it is removed", async () => {
  const { page } = app;
  await page.goto("/checks/connections");
  await button(page, "New connection").click();
  const dialog = page.getByRole("dialog");
  const typed = { Name: "Core", Host: "localhost", User: "reader", Password: "a secret" };
  for (const [label, value] of Object.entries(typed)) await field(dialog, label).fill(value);
  await button(dialog, "Save").click();
  await button(page, "Change Core").click();
  expect(await field(dialog, "Password").inputValue()).toBe("");
  await field(dialog, "Database").fill("bank");
  await expectAccessible(page);
  await button(dialog, "Save").click();
  const row = page.getByRole("row", { name: "Core" });
  await text(row).toContain("reader@localhost/bank Password saved");
  await button(page, "Change Core").click();
  await dialog.getByLabel("Remove the saved password").check();
  await button(dialog, "Save").click();
  await text(row).toContain("reader@localhost/bank Import");
});

test("a count check is tried, scheduled, saved, run and changed", async () => {
  const { page } = app;
  await Promise.all([connect("Bank", "bank"), connect("Lake", "lake")]);
  await page.goto("/checks/new");
  await field(page, "Name").fill(HOSTILE);
  await field(page, "Source").selectOption({ label: "Bank" });
  await field(page, "Target").selectOption({ label: "Lake" });
  await button(page, "Choose tables").click();
  await page.getByRole("option", { name: "people", exact: true }).click();
  await page.keyboard.press("Escape");
  await field(page, "Tables to add").fill("legs, people");
  await page.keyboard.press("Enter");
  await button(page, "Try it").click();
  await text(page.getByRole("status", { name: "Result of the trial" })).toMatch(/^Failed.*people/);
  await page.getByLabel("Run on a schedule").check();
  const preview = page.getByRole("status", { name: "What the schedule means" });
  await field(page, "Cron schedule").fill("often");
  await text(preview).toContain("often is no cron schedule");
  await field(page, "Cron schedule").fill("30 6 29 2 *");
  await text(preview).toContain("06:30");
  await expectAccessible(page);
  await button(page, "Save").click();

  await button(page, "Run now").click();
  await report(page).toEqual([
    ["Violation Fails the run", "people", "3", "2", "-1", "0"],
    ["OK", "legs", "4", "4", "0", "0"],
  ]);
  await expectAccessible(page);
  await button(page, "Only violations").click();
  await page.waitForURL("**only=violations");
  await page.reload();
  await report(page).toHaveLength(1);
  await button(page, "Download").click();
  const { content } = await downloaded(page, () => page.getByRole("menuitem", { name: "CSV" }).click());
  expect(content.toString()).toContain("VIOLATION,people");
  await link(page, "Queries 4").click();
  await text(page.getByRole("table")).toMatch(/people Target .*count.* Done 1 /i);

  await link(page, "See the check").click();
  await link(page, "Edit").click();
  await field(page, "Threshold of people").fill("1");
  await link(page, "Cancel").click();
  await button(page.getByRole("dialog"), "Cancel").click();
  await button(page, "Save").click();
  await button(page, "Run now").waitFor();
  await page.goto("/checks");
  const row = page.getByRole("row", { name: HOSTILE });
  await button(row, "Run now").click();
  await text(row).toMatch(/Count .*06:30.* Next run .*Feb.* Passed/);
  await expectAccessible(page);
});

test("a custom check tells a missing group, NULL and text apart", async () => {
  const { page } = app;
  await page.goto("/checks/new");
  await field(page, "Name").fill("Pay by city");
  await page.getByRole("radio", { name: "Custom" }).check();
  await field(page, "Source").selectOption({ label: "Bank" });
  await field(page, "Target").selectOption({ label: "Lake" });
  const select = (mark: string) => `SELECT city, sum(pay) AS pay, ${mark} AS mark FROM people GROUP BY city`;
  await field(page, "Source query").fill(select("CAST(NULL AS text)"));
  await field(page, "Target query").fill(select("'NULL'"));
  await field(page, "Dimensions").fill("city");
  await button(page, "Add a metric").click();
  await field(page, "Name of metric 1").fill("pay");
  await field(page, "Threshold of metric 1").fill("10%");
  await button(page, "Add a metric").click();
  await field(page, "Name of metric 2").fill("mark");
  await expectAccessible(page);
  await button(page, "Save").click();
  await button(page, "Run now").click();
  const lines = page.getByRole("region", { name: "Report" });
  await text(lines).toContain("missing Only in the source");
  await text(lines).toContain(`city = ${HOSTILE}`);
  await text(lines).toContain("Violation Fails the run Query 1 city = York mark NULL NULL");
  expect(await lines.locator("i", { hasText: "NULL" }).count()).toBe(1);
  await page.getByRole("searchbox").fill("31.5");
  await report(page).toEqual([["OK", "Query 1", "city = York", "pay", "30", "31.5", "1.5", "10%", ""]]);
});

test("a multifold run waits for its target, and can be cancelled", async () => {
  const { page } = app;
  const check = await saveCheck({ name: "Nightly", multifold: true });
  await run(check);
  await page.goto("/checks/runs");
  await page.getByRole("region", { name: "Under way" }).getByRole("link", { name: "Nightly" }).click();
  await button(page, "Capture the target").click();
  await summary(page).toMatch(/^Passed/);
  await page.goto(await run(check));
  await button(page, "Cancel the run").click();
  await summary(page).toMatch(/^Cancelled/);
  await link(page, "All runs").click();
  await field(page, "State").selectOption("Cancelled");
  await text(page.getByRole("region", { name: "Runs" })).toMatch(/Nightly.*Cancelled.* 1 run$/);
  await expectAccessible(page);
  await link(page, "SQL").click();
  await field(page, "SQL").fill("SELECT state FROM runs WHERE name = 'Nightly' ORDER BY state");
  await button(page, "Run the query").click();
  await text(page.getByRole("region", { name: "Result" })).toMatch(/^state CANCELLED PASSED$/i);
  await expectAccessible(page);
});

test("a run shows what could not be compared, and a failed delivery is tried again", async () => {
  const { page } = app;
  let status = 503;
  const receiver = createServer((_, response) => response.writeHead(status).end()).listen(0, "127.0.0.1");
  onTestFinished(() => void receiver.close());
  await once(receiver, "listening");
  const subscribers = [{ webhook: `http://127.0.0.1:${(receiver.address() as AddressInfo).port}/` }];
  await page.goto(await run(await saveCheck({ name: "Lost", items: [{ source: "absent" }], subscribers })));
  await summary(page).toMatch(/^Error/);
  await text(page.getByRole("region", { name: "Errors" })).toMatch(/^absent: /);
  await link(page, "Deliveries 1 failed").click();
  await text(page.getByRole("table")).toContain("503");
  await expectAccessible(page);
  status = 200;
  await button(page, "Try again").click();
  await text(page.getByRole("table")).toContain("Report Sent");
});

test("the history marks the day when both sides are equally wrong", async () => {
  const { page } = app;
  write("daily", { legs: numbered(100) });
  const check = await saveCheck({ name: "Daily", source: files("daily"), target: files("daily") });
  for (let day = 0; day < 14; day++) await run(check);
  write("daily", { legs: numbered(10) });
  const last = await run(check);
  await page.goto(`/checks/${check}?tab=history`);
  await text(page.getByRole("figure", { name: "legs: rows" })).toMatch(/1 anomaly.*Expected about 100/);
  await expectAccessible(page);
  await link(page, /source 10, target 10\. An anomaly/).click();
  await page.waitForURL(`**${last}`);
  await summary(page).toMatch(/^Passed 1 anomaly/);
  await text(page.getByRole("region", { name: "Anomalies" })).toContain("legs");
});
