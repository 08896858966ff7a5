import { describe, expect, test } from "vitest";
import { cell, link, menuItem, prices, saved, uploadCopy, withDataset } from "./editing";
import { cellsOf } from "./grids";
import { downloaded, expectAccessible, text, useApp } from "./harness";
import { button, excuse, HOSTILE } from "./steps";

describe("with full access", () => {
  const app = useApp();
  const rows = () => expect.poll(async () => (await cellsOf(app.page.getByRole("grid"))).map(String));
  const nextVersion = (entity: string, content: string) =>
    app.server.load(entity, app.server.file("prices.csv", content));

  async function press(...keys: string[]): Promise<void> {
    for (const key of keys) await app.page.keyboard.press(key);
  }

  test("quick edits by keyboard show at once, are saved in order, and are undone one by one", async () => {
    const { page } = app;
    const { dataset } = await withDataset(app, "Typed", prices(0, 4));
    await page.goto(dataset);
    await button(page, "Add your name · no note").click();
    await page.getByLabel("Your name", { exact: true }).fill("Ops");
    await page.getByLabel("Note", { exact: true }).fill(HOSTILE);
    await press("Enter");

    let release = (): void => undefined;
    const held = new Promise<void>((resolve) => (release = resolve));
    await page.route("**/graphql", (route) => held.then(() => route.continue()));
    await cell(page, "K0", 0).click();
    await press("ArrowRight");
    await page.keyboard.type(`First\n${HOSTILE}`);
    await press(
      "Tab",
      "7",
      "Enter",
      "ArrowLeft",
      "F2",
      "x",
      "Escape",
      "Control+ArrowUp",
      "Enter",
      "!",
      "Enter",
    );
    const edited = ["Id,Name,Price", "K0,First!,100", `K1,${HOSTILE},7`, "K2,Firm 2,102", "K3,Firm 3,103"];
    await rows().toEqual(edited);
    await text(page.getByRole("status", { name: "Saving" })).toBe("Saving 4 changes…");
    release();
    await saved(page);
    await rows().toEqual(edited);
    await text(page.getByRole("note")).toMatch(
      /K1 · Name The source has Firm 1. Edited by Ops, .*<img src=x/,
    );

    await press("Control+z", "Control+z");
    await rows().toEqual(["Id,Name,Price", "K0,First,100", `K1,${HOSTILE},101`, ...edited.slice(3)]);
    await button(page, "Edited rows").click();
    await page.waitForURL(/edited=only/);
    await page.reload();
    await rows().toEqual(["Id,Name,Price", "K0,First,100", `K1,${HOSTILE},101`]);
    expect(await button(page, "Ops · no note").count()).toBe(1);

    // The round is no longer this tab's own.
    await button(page, "Undo").click();
    await text(page.getByRole("dialog")).toContain("Change Name of K1 from Firm 1");
    await button(page.getByRole("dialog"), "Undo").click();
    await rows().toEqual(["Id,Name,Price", "K0,First,100"]);
  });

  test("a refused change says why and keeps what was typed, and rows and columns come and go", async () => {
    const { page } = app;
    const dialog = page.getByRole("dialog");
    const { dataset } = await withDataset(app, "Reshaped", prices(0, 3));
    const choose = async (menu: string, item: string) => {
      await button(page, menu).click();
      await menuItem(page, item).click();
    };
    await page.goto(dataset);
    await cell(page, "K0", 2).click();
    await page.keyboard.type("12x\n13\n");
    await text(page.getByRole("alert")).toMatch(/Not saved: Change Price of K0\..*12x/);
    await saved(page);
    await expectAccessible(page);
    await button(page, "Edit again").click();
    await press("Backspace", "Enter");
    await saved(page);
    await rows().toEqual(["Id,Name,Price", "K0,Firm 0,12", "K1,Firm 1,13", "K2,Firm 2,102"]);
    expect(await page.getByRole("alert").count()).toBe(0);

    // Undoing a change that is refused must not take back the one before it.
    await press("x", "Enter", "Control+z");
    await saved(page);
    await rows().toEqual(["Id,Name,Price", "K0,Firm 0,12", "K1,Firm 1,13", "K2,Firm 2,102"]);

    await press("ArrowUp");
    await choose("Row", "Delete K1");
    await choose("Row", "Add a row");
    await dialog.getByLabel("Id").fill("K2");
    await dialog.getByLabel("Price").fill("9");
    await press("Enter");
    await text(dialog.getByRole("alert")).toContain("another row has it");
    await expectAccessible(page);
    await dialog.getByLabel("Id").fill("K9");
    await press("Enter");
    await text(page.getByRole("note")).toContain("K9 · Id The source lacks this row. Inserted");

    await choose("Column", "Add a column");
    await dialog.getByLabel("Name").fill("Remark");
    await press("Enter");
    await text(page.getByRole("note")).toContain("K9 · Remark");
    await page.keyboard.type("ask");
    await press("Tab");
    await choose("Column", "Rename Name");
    await dialog.getByLabel("Name").fill("Firm");
    await press("Enter");
    await rows().toContain("Id,Remark,Firm,Price");
    await choose("Column", "Delete Firm");
    await button(dialog, "Delete").click();
    await rows().toEqual(["Id,Remark,Price", "K0,,12", "K2,,102", "K9,ask,9"]);

    await button(page, "Working copy").click();
    const copy = await downloaded(page, () => button(dialog, "CSV").click());
    expect(copy.content.toString().trim().split(/\r?\n/)).toEqual([
      "Id,Remark,Price",
      "K0,,12",
      "K2,,102",
      "K9,ask,9",
    ]);
  });

  test("a working copy of the version before, or one that lacks many rows, is asked about", async () => {
    const { page, server } = app;
    const { dataset } = await withDataset(app, "Questioned", prices(0, 40));
    await nextVersion("Questioned", prices(0, 40, 200));
    await page.goto(dataset);
    const dialog = await uploadCopy(
      page,
      server.file("old.csv", prices(0, 40).replace("Firm 7,", "Firm seven,")),
    );
    await text(dialog).toContain("old.csv looks like a copy of version 1, not of the latest, 2.");
    await expectAccessible(page);
    await button(dialog, "Continue").click();
    await text(dialog).toContain("Change Name of K7 from Firm 7 to Firm seven");
    await button(dialog, "Done").click();
    await rows().toContain("K7,Firm seven,207");

    const filtered = server.file("filtered.csv", prices(0, 10, 200).replace("Firm 7,", "Firm seven,"));
    await uploadCopy(page, filtered);
    await text(dialog).toContain("filtered.csv would delete 30 of 40 rows.");
    await button(dialog, "Continue").click();
    await page.getByLabel("Edited copy").setInputFiles(filtered);
    await dialog.getByRole("radio", { name: "on purpose" }).check();
    await button(dialog, "Continue").click();
    await text(dialog).toContain("30 deleted rows");
  });

  test("an inconsistent edit is settled from its history, stale ones in bulk, and a round is undone", async () => {
    const { page, server } = app;
    const main = page.getByRole("main");
    const { entity, dataset } = await withDataset(app, "Queued", prices(0, 30));
    const learn = async (content: string) => {
      await page.goto(dataset);
      await text(await uploadCopy(page, server.file("copy.csv", content))).toContain("Learnt");
    };
    await learn(prices(0, 30, 500).replace("Firm 1,", "Alder,"));
    await nextVersion("Queued", prices(0, 30, 200));
    await learn(prices(0, 30, 200).replace("Firm 1,", `${HOSTILE},`));
    await link(page, "Review the edits").click();
    await button(page, "Inconsistent 1").click();
    await page.waitForURL(/state=inconsistent/);
    await page.reload();
    const history = page.getByRole("list", { name: "History" }).getByRole("listitem");
    await text(history).toMatch(/Version 1 .* to Alder .*Version 2 .* to <img src=x/);
    await expectAccessible(page);
    await button(history.first(), "Use this one").click();
    await button(page, "All 30").click();

    await text(page.locator("cv-pager")).toContain("of 30 edits");
    await page.getByLabel("Select this page").check();
    await button(page, "Select all 30").click();
    await text(main).toContain("30 selected");
    await expectAccessible(page);
    await button(page, "Use these edits").click();
    await text(main).toContain("No edit waits for review 31 edits applied");

    await link(page, "Rounds").click();
    await text(page.getByRole("region", { name: "Rounds" })).toContain("30 updated cells");
    await expectAccessible(page);
    await button(page, "Undo").first().click();
    await button(page.getByRole("dialog"), "Undo").click();
    await link(page, "To review 30").click();
    await button(page, "Pin all").click();
    await button(page.getByRole("dialog"), "Pin all").click();
    await text(main).toContain("No edit waits for review");
    await page.goto(`${entity}/edits?tab=all&search=alder`);
    await text(page.getByRole("listitem")).toMatch(/^Applied Change Name of K1 from Firm 1 to Alder Pinned/);
  });

  test("in a record's panel, a conflict is settled, a value set, a row split off and a record merged, each undone", async () => {
    const { page, server } = app;
    const [main, panel, dialog] = [
      page.getByRole("main"),
      page.getByRole("complementary"),
      page.getByRole("dialog"),
    ];
    const other = server.file("vendor.csv", prices(0, 30).replace("Firm 1,", "Alder,").replace("Id", "Ref"));
    const entity = await server.load("Records", server.file("prices.csv", prices(0, 30)), other);
    await page.goto(`${entity}/master`);
    await page.getByRole("cell", { name: "K1", exact: true }).click();
    await button(panel, "Use Alder").waitFor();
    await expectAccessible(page);
    await button(panel, "Use Alder").click();
    await dialog.getByLabel("Note").fill("Renamed");
    await press("Enter");
    await text(panel).toMatch(/Name Alder Firm 1 overridden .*Set in the master on .*“Renamed”/);
    await button(panel, "Undo").click();
    await text(panel).toContain("1 attribute in conflict");

    await button(panel, "Set Price").click();
    await dialog.getByLabel("Price").fill("tbc");
    await press("Enter");
    await text(dialog.getByRole("alert")).toContain("tbc");
    await expectAccessible(page);
    await dialog.getByLabel("Price").fill("5");
    await press("Enter");
    await text(panel).toMatch(/Price 5 101 .*Set in the master/);
    await button(panel, "Undo").click();
    await text(panel).toContain("Price 101 101");

    await button(panel, "Merge or split").click();
    await menuItem(page, "Split off the row of vendor").click();
    await button(dialog, "Split").click();
    await text(main).toMatch(/31 records.*Split vendor from the record K1/);
    await button(panel, "Undo").click();
    await text(panel).toContain("from 2 of 2 datasets");

    await button(panel, "Merge or split").click();
    await menuItem(page, "Merge into another record").click();
    await dialog.getByLabel("Find the other record").fill("Firm 2");
    await dialog.getByRole("radio", { name: /^K22/ }).check();
    await expectAccessible(page);
    await button(dialog, "Merge").click();
    await text(main).toContain("29 records");
    await page.reload();
    await text(panel).toMatch(
      /^K22 .*The record in this link was merged into this one. Merge the record K1 into K22/,
    );
    await expectAccessible(page);
    await button(panel, "Undo").click();
    await text(panel).toMatch(/^K1 from/);
  });
});

describe("with the read-only token", () => {
  const tokens = {
    CONVERGE_TOKEN: "writer-0123456789abcdef",
    CONVERGE_READ_TOKEN: "reader-0123456789abcdef",
  };
  const app = useApp(tokens);

  test("edits and versions can be read, and nothing can be changed", async () => {
    const { page, server } = app;
    const { entity, dataset } = await withDataset(app, "Read", prices(0, 5));
    await server.graphql(
      `mutation ($dataset: ID!) {
        editRows(dataset: $dataset, changes: [{ setCell: { row: "1-1", column: "Price", value: "7" } }]) { finished { id } }
      }`,
      { dataset: dataset.split("/").at(-1) },
    );
    await server.load("Read", server.file("prices.csv", prices(0, 5).replace("100", "99")));
    await page.goto(dataset);
    await page.getByLabel("Access token").fill(tokens.CONVERGE_READ_TOKEN);
    await page.keyboard.press("Enter");
    await text(page.getByRole("note")).toContain("cannot edit");
    await cell(page, "K1", 1).dblclick();
    await page.keyboard.type("x\n");
    await text(cell(page, "K1", 1)).toBe("Firm 1");
    for (const name of ["Row", "Column", "Undo"]) expect(await button(page, name).isDisabled()).toBe(true);
    await link(page, "Versions 2").click();
    expect(await button(page, "Upload the next version").isDisabled()).toBe(true);
    expect(await page.getByRole("radio", { name: "Batches" }).isDisabled()).toBe(true);
    await page.goto(`${entity}/edits`);
    await text(page.getByRole("banner")).toContain("Read-only access");
    await text(page.getByRole("main")).toContain("The source now has 99");
    expect(await button(page, "Use the edit").isDisabled()).toBe(true);
    await link(page, "Master").click();
    await page.getByRole("cell", { name: "K1", exact: true }).click();
    await text(page.getByRole("complementary")).toContain("Firm 1");
    expect(await button(page, /^(Set|Merge) /).count()).toBe(0);
    excuse(app, /status of 401/);
  });
});
