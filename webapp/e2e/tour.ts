// The rest of the product, on the master that journey.ts has made.

import type { Locator, Page } from "playwright-core";
import { button, choose, type Guide, link } from "./journey";

const section = (page: Page, name: string): Locator =>
  page.getByRole("navigation", { name: "Main" }).getByRole("link", { name });
const field = (page: Page, label: string): Locator => page.getByLabel(label, { exact: true });

export async function tour(page: Page, guide: Guide): Promise<void> {
  await carryEditsOver(page, guide);
  await reconcile(page, guide);
  await check(page, guide);
  await survey(page, guide);
}

async function carryEditsOver(page: Page, guide: Guide): Promise<void> {
  const dialog = page.getByRole("dialog");
  await guide.say("Correct a feed in a spreadsheet, and Converge learns the edits.");
  await guide.click(link(page, "Datasets"));
  await guide.click(link(page, "1-front-office.csv"));
  await guide.click(button(page, "Working copy"));
  await choose(page, guide, button(dialog, /^Upload/), "trades-corrected/1-front-office.csv");
  await guide.point(dialog.getByText(/13 updated cells/));
  await guide.click(button(dialog, "Done"));

  await guide.say("They apply themselves to next month's export. Those that no longer fit wait for you.");
  await guide.click(link(page, "Datasets"));
  await page.getByText("In the master").waitFor();
  await choose(page, guide, button(page, "Choose files"), "trades-next-month/1-front-office.csv");
  await guide.click(button(dialog, "Upload"));
  await guide.point(page.getByText(/2 wait for review/));
  await guide.click(link(page, /^Edits/));
  await guide.point(button(page, "Use the edit").first());
  await guide.reach("edits");
}

async function reconcile(page: Page, guide: Guide): Promise<void> {
  await guide.say("Reconcile two systems that share no key.");
  await guide.click(section(page, "Reconciliations"));
  await guide.click(button(page, "New reconciliation"));
  await guide.type(field(page, "Name"), "Card terminals");
  await guide.click(button(page, "Create"));
  for (const [name, file] of Object.entries({ "Left side": "1-gateway", "Right side": "2-acquirer" })) {
    const opener = button(page.getByRole("group", { name }), "Choose a file");
    await choose(page, guide, opener, `terminals/${file}.csv`);
  }
  await guide.say("It finds the time zone, the serial in hex and the packed site code by itself.");
  await guide.point(
    page
      .getByRole("region", { name: "Findings" })
      .getByText(/in hex/)
      .first(),
  );
  await guide.reach("reconciliation");
}

async function check(page: Page, guide: Guide): Promise<void> {
  await guide.say("Check each morning that a copy agrees with its source: a database, files or a master.");
  await guide.click(section(page, "Checks"));
  await guide.click(button(page, "New check"));
  await guide.type(field(page, "Name"), "Trades reach the ledger");
  for (const side of ["Source", "Target"]) {
    await guide.point(field(page, side));
    await field(page, side).selectOption({ label: "Converge's own data" });
  }
  await guide.type(field(page, "Tables to add"), "Trades");
  await page.keyboard.press("Enter");
  await guide.type(field(page, "Target of Trades"), "Trades/3-ledger");
  await guide.click(page.getByLabel("Run on a schedule"));
  await guide.click(button(page, "Save"));
  await guide.click(button(page, "Run now"));
  await guide.point(page.getByRole("cell", { name: "Violation" }));
  await guide.reach("check");
}

async function survey(page: Page, guide: Guide): Promise<void> {
  await guide.say("With thousands of feeds, survey the folder: which belong together, and which can go.");
  await guide.click(section(page, "Surveys"));
  await choose(page, guide, button(page, "Survey a folder"), "");
  await guide.click(button(page.getByRole("dialog"), "Survey"));
  await guide.point(
    page.getByRole("region", { name: "Map of the estate" }).getByRole("link", { name: /^Trades/ }),
  );
  await guide.reach("survey");
  await guide.say("Adopt what it found, and every entity gets its master.");
  await guide.point(button(page, "Adopt…"));
}
