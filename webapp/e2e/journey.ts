// From an empty server to an exported master, through the pages alone. tour.ts goes on from there.
// journey.spec.ts checks it and tools/demo films it, each with a guide of its own.

import { readFileSync } from "node:fs";
import type { Locator, Page } from "playwright-core";
import { sample } from "./server";

export type Stop =
  | ("review" | "datasets" | "lineage" | "master" | "compare")
  | ("edits" | "reconciliation" | "check" | "survey");

export interface Guide {
  /** Says what comes next. */
  say(caption: string): Promise<void>;
  click(target: Locator): Promise<void>;
  /** Replaces a box's text. */
  type(box: Locator, text: string): Promise<void>;
  /** Draws the eye to something, once it is there. */
  point(target: Locator): Promise<void>;
  /** The page now shows something worth a check or a picture. */
  reach(stop: Stop): Promise<void>;
}

/** Goes straight through. */
export const briskGuide = (reach: Guide["reach"]): Guide => ({
  say: () => Promise.resolve(),
  click: (target) => target.click(),
  type: (box, text) => box.fill(text),
  point: (target) => target.waitFor(),
  reach,
});

export const button = (within: Page | Locator, name: string | RegExp): Locator =>
  within.getByRole("button", { name, exact: true });
export const link = (page: Page, name: string | RegExp): Locator =>
  page.getByRole("main").getByRole("link", { name, exact: true });
const column = (page: Page, id: string): Locator =>
  page.getByRole("group", { name: `Column ${id}`, exact: true });

/** Gives the exported file's text. */
export async function journey(page: Page, guide: Guide): Promise<string> {
  await addFiles(page, guide);
  await review(page, guide);
  await changeMappings(page, guide);
  await browse(page, guide);
  await compare(page, guide);
  return exportMaster(page, guide);
}

/** Answers the file chooser that a button opens. */
export async function choose(page: Page, guide: Guide, opener: Locator, ...paths: string[]): Promise<void> {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), guide.click(opener)]);
  await chooser.setFiles(paths.map(sample));
}

async function addFiles(page: Page, guide: Guide): Promise<void> {
  await guide.say("Converge merges overlapping feeds into one master. Start with an entity.");
  await guide.click(button(page, "New entity"));
  await guide.type(page.getByRole("textbox", { name: "Name" }), "Trades");
  await guide.click(button(page, "Create"));

  await guide.say("Add three exports of the same trades: from the front office, risk and the ledger.");
  const files = ["1-front-office", "2-risk", "3-ledger"].map((name) => `trades/${name}.csv`);
  await choose(page, guide, button(page, "Choose files"), ...files);
  await guide.point(page.getByText("Ready to review · 185 rows"));
  await guide.click(link(page, "Review in order"));
}

async function review(page: Page, guide: Guide): Promise<void> {
  await guide.say("Nothing is configured. The types and the primary key come from the data.");
  await guide.point(button(column(page, "TradeId"), "Part of the primary key"));
  await guide.click(button(page, "Save and review next"));

  await guide.say("Risk has other names, spellings and dates. Each column is matched, with its evidence.");
  await guide.point(button(column(page, "Cpty"), "Mapping: Same as Counterparty"));
  await guide.reach("review");
  await guide.point(button(column(page, "Desk"), "Mapping: Determined by Book"));
  await guide.click(button(column(page, "Qty"), "See 2 rows that disagree"));
  await guide.point(column(page, "Qty").getByRole("cell", { name: "1660000" }));
  await guide.click(button(page, "Save and review next"));

  await guide.say("The ledger has no header at all. Any suggestion can be corrected.");
  await guide.point(button(column(page, "#3"), "Mapping: Same as GrossValue"));
  for (const [id, name] of Object.entries({ "#4": "Account", "#5": "LegalEntity" })) {
    await guide.type(column(page, id).getByRole("textbox", { name: "Name" }), name);
    await page.keyboard.press("Enter");
  }
  await guide.click(button(column(page, "#5"), "Mapping: Determined by Book"));
  await guide.click(button(page.getByRole("dialog"), "Add as new"));
  await guide.click(button(page, "Save to the master"));

  await guide.point(page.getByText(/208 records ·.* 3 datasets/));
  await guide.say("579 rows from three files are now 208 records.");
  await guide.point(link(page, "3-ledger.csv"));
  await guide.reach("datasets");
}

async function changeMappings(page: Page, guide: Guide): Promise<void> {
  await guide.say(
    "Mappings can be changed later. Leave out a column, and let the ledger decide gross values.",
  );
  await guide.click(link(page, "Mappings"));
  await guide.click(button(page, "Remove DV01 of 2-risk from DV01"));
  await guide.click(button(page, "Remove"));
  await button(page, "Map DV01 of 2-risk").waitFor();
  await guide.click(button(page, "Priority: survivorship of GrossValue"));
  await guide.click(page.getByRole("radio", { name: "Own order" }));
  await guide.click(button(page, "Move 3-ledger up"));
  await guide.click(button(page, "Save"));
  await button(page, "Own order: survivorship of GrossValue").waitFor();

  await guide.say("The lineage shows which columns fill each attribute.");
  await guide.click(link(page, "Lineage"));
  const diagram = page.getByRole("figure");
  await guide.point(diagram.getByText("Master"));
  await guide.reach("lineage");
  await guide.point(diagram.getByText("RiskKey"));
}

async function browse(page: Page, guide: Guide): Promise<void> {
  await guide.say("Search the whole master as you type.");
  await guide.click(link(page, "Master"));
  await guide.type(page.getByRole("searchbox", { name: "Search records" }), "asset man");
  await guide.point(page.locator("mark", { hasText: "Asset Man" }).first());

  await guide.say("A record shows what each source said, which value won, and why.");
  await guide.click(page.getByRole("cell", { name: "TRD410105" }));
  await guide.point(page.getByRole("complementary").getByRole("cell", { name: "3866982.00 lost" }));
  await guide.reach("master");
}

async function compare(page: Page, guide: Guide): Promise<void> {
  await guide.say(
    "Compare any two datasets: the columns and rows that they share, and the cells that differ.",
  );
  await guide.click(link(page, "Compare"));
  await guide.point(page.getByRole("heading", { name: "188 rows in both" }));
  await guide.click(page.getByLabel("Only rows that differ"));
  await page.getByRole("status").getByText("2 rows", { exact: true }).waitFor();
  await guide.point(page.getByRole("cell", { name: "Differs" }).first());
  await guide.reach("compare");
}

async function exportMaster(page: Page, guide: Guide): Promise<string> {
  await guide.say("Export any view as CSV, Excel or Parquet, or take the GraphQL query behind it.");
  await guide.click(link(page, "Master"));
  await page.getByRole("region", { name: "Records" }).waitFor();
  await guide.click(button(page, "Export"));
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    guide.click(page.getByRole("menuitem", { name: "CSV" })),
  ]);
  return readFileSync(await download.path(), "utf8");
}
