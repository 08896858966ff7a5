import type { Locator } from "playwright-core";
import { expect, test } from "vitest";
import { KINDS } from "../src/app/conversions/conversion";
import { cellsOf } from "./grids";
import { downloaded, expectAccessible, sample, text, useApp } from "./harness";
import { group, openTab, pick, reconcile, region, tabs } from "./reconciling";
import { button, column, HOSTILE, review, save, settled } from "./steps";

const app = useApp();

const TERMINALS = [sample("terminals/1-gateway.csv"), sample("terminals/2-acquirer.csv")] as const;
const counts = () => expect.poll(() => cellsOf(app.page.getByRole("table", { name: "Counts" })));
const convert = (within: Locator, kind: string) => pick(app.page, button(within, "Add a conversion"), kind);

async function choose(item: string): Promise<void> {
  await button(app.page, "More for the rules").click();
  await app.page.getByRole("menuitem", { name: item }).click();
}

test("a change to the rules is previewed, guarded, saved and found again", async () => {
  const { page, server } = app;
  await reconcile(app, "Terminals", ...TERMINALS);
  await openTab(page, "Rules");
  const amount = group(page, "Field 2");
  await amount.getByLabel("Test").selectOption("within");
  await amount.getByLabel("Tolerance").fill("a bit");
  await text(amount.getByRole("alert")).toContain("A tolerance is an amount");
  expect(await button(page, "Save and run").isDisabled()).toBe(true);
  await amount.getByLabel("Tolerance").fill("1");
  await counts().toContainEqual(["Breaks", "5", "0", "−5"]);
  await expectAccessible(page);

  await openTab(page, "Overview");
  await button(page.getByRole("dialog", { name: "Leave without saving?" }), "Cancel").click();
  await button(page, "Add a pass by similar text").click();
  await button(group(page, "Pass 2"), "Run this pass earlier").click();
  await text(group(page, "Pass 1")).toContain("Least confidence");
  await button(group(page, "Pass 1"), "Remove this pass").click();
  await group(page, "Pass 2").waitFor({ state: "detached" });
  await page.getByLabel("Name of the pass").fill(HOSTILE);
  const saved = await downloaded(page, () => choose("Download rules.json"));
  await button(page, "Save and run").click();
  await text(tabs(page)).toContain("Breaks 0");
  await button(page, "Discard").waitFor({ state: "hidden" });
  await openTab(page, "Overview");
  await text(region(page, "Findings")).toContain(`By your rules Edit the rules ${HOSTILE} 580 pairs`);

  await openTab(page, "Rules");
  await choose("Find the rules again…");
  await button(page, "Find the rules").click();
  await counts().toContainEqual(["Breaks", "5", "5", ""]);
  await page.getByLabel("Rules file").setInputFiles(server.file(saved.name, saved.content));
  await counts().toContainEqual(["Breaks", "5", "0", "−5"]);
  await button(page, "Discard").click();
  await counts().toContainEqual(["Breaks", "5", "5", ""]);
});

test("a lookup table is typed, read from a file, or taken from a dataset", async () => {
  const { page, server } = app;
  const airports = server.file("airports.csv", "Iata,Icao\nLHR,EGLL\nCDG,LFPG\nAMS,EHAM\n");
  await server.load("Airports", airports);
  const [left, right] = [
    server.file("a.csv", "From\nLHR\nCDG\nAMS\n"),
    server.file("b.csv", "Origin\nEHAM\nEGLL\nLFPG\n"),
  ];
  await reconcile(app, "Flights", left, right);
  await page.getByRole("link", { name: "write the rules" }).click();
  await button(page, "Add a pass").click();
  await pick(page, button(page, /^Left column/), "From");
  await pick(page, button(page, /^Right column/), "Origin");
  await convert(group(page, "Left"), "Map of values");
  await button(page, "Add values").click();
  await page.getByLabel("Value", { exact: true }).fill("LHR");
  await page.getByLabel("Becomes", { exact: true }).fill("EGLL");
  await button(page, "Use these values").click();
  await counts().toContainEqual(["Matched", "0", "1", "+1"]);

  await button(page, "Edit 1 value").click();
  await page.getByLabel("Lookup file").setInputFiles(airports);
  await button(page, "Remove AMS").click();
  await expectAccessible(page);
  await button(page, "Use these values").click();
  await counts().toContainEqual(["Matched", "0", "2", "+2"]);

  await button(page, "Edit 2 values").click();
  await pick(page, button(page, "From a dataset"), "airports");
  await pick(page, button(page, /^Column of values/), "Iata");
  await pick(page, button(page, /^Column of what/), "Icao");
  await button(page, "Read").click();
  await button(page, "Remove AMS").waitFor();
  await button(page, "Use these values").click();
  await counts().toContainEqual(["Matched", "0", "3", "+3"]);

  // Every kind, as the editor first makes it, is one that the server takes.
  const fields = Object.entries(KINDS).map(([kind, { initial, settings }]) => ({
    left: {
      columns: ["From"],
      conversions: [{ kind, ...initial, ...(settings?.[0]?.key === "prefix" && { prefix: "X" }) }],
    },
    right: { columns: ["Origin"] },
  }));
  await page
    .getByLabel("Rules file")
    .setInputFiles(server.file("all.json", JSON.stringify({ passes: [], fields })));
  await text(group(page, `Field ${fields.length}`)).toContain("Evidence");
});

test("a review keeps a join by rules, and takes a map of values", async () => {
  const { page, server } = app;
  const entity = await server.load("Payments", TERMINALS[0]);
  await review(page, entity, TERMINALS[1]);
  await text(group(page, "Join")).toMatch(/By rules.* counter is Receipt/);
  await text(column(page, "Terminal")).toMatch(/Same as terminal_serial .* Converted.* read in hex/);
  await pick(page, button(page, /^Join:/), "No join: append the rows");
  await text(page.getByRole("status")).toContain("586 records");
  await pick(page, button(page, /^Join:/), "By rules, with no shared key");
  await text(page.getByRole("status")).toContain("adds 6 records");

  await button(column(page, "Site"), /^Mapping/).click();
  await button(page, "Add as new").click();
  await button(column(page, "Site"), /^Mapping/).click();
  await button(page, "Convert or map its values…").click();
  await convert(page.getByRole("dialog", { name: "Convert Site" }), "Map of values");
  await button(page, "Add values").click();
  await page.getByLabel("Value", { exact: true }).fill("LOND");
  await page.getByLabel("Becomes", { exact: true }).fill("London");
  await button(page, "Use these values").click();
  await page.getByLabel("Keep other values").check();
  await expectAccessible(page);
  await button(page, "Apply").click();
  await text(column(page, "Site")).toContain("through a table of 1 value");
  await settled(page);
  await save(page);
  await text(page.getByRole("main")).toMatch(/By rules, on .* 580 of 586 rows matched/);
  await page.goto(`${entity}/mappings`);
  await text(page.getByRole("row", { name: /^Site/ })).toContain("through a table of 1 value");
  await page.getByRole("link", { name: "Lineage" }).click();
  await text(page.getByRole("figure")).toContain("through a table of 1 value");
  await page.goto(`${entity}/master?search=London`);
  await page.getByRole("cell", { name: "London" }).first().waitFor();
});
