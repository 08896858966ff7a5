import { expect, test } from "vitest";
import { downloaded, expectAccessible, sample, text, useApp } from "./harness";
import { button, createEntity, HOSTILE, toasts } from "./steps";

const app = useApp();

test("a new server offers the samples, and then lists them with their figures", async () => {
  const { page } = app;
  await page.goto("/");
  await button(page, "Load the samples").waitFor();
  await expectAccessible(page);
  await button(page, "Load the samples").click();
  await text(page.getByRole("row", { name: "One record per" })).toMatch(
    /P&L.*Products.*Reference Data.*Settlements.*Trades/,
  );
  await text(page.getByRole("row", { name: "Trades" })).toMatch(
    /TradeId 3 208 \d+ 5 [\d.]+% \d+ of \d+ columns/,
  );
  await text(page.getByRole("status")).toBe("5 entities");
  await expectAccessible(page);
});

test("an entity is created by name, renamed and deleted", async () => {
  const { page } = app;
  await createEntity(app, "Taken");
  await page.goto("/");
  await button(page, "New entity").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Name").fill("taken");
  await page.keyboard.press("Enter");
  await text(dialog.getByRole("alert")).toContain("That name is taken");
  await expectAccessible(page);
  await dialog.getByLabel("Name").fill(HOSTILE);
  await page.keyboard.press("Enter");
  await text(page.getByRole("heading")).toBe(`${HOSTILE} Add the first dataset`);

  await page.getByRole("link", { name: "Settings" }).click();
  await button(page, "Rename…").click();
  await dialog.getByLabel("Name").fill("Loans");
  await button(dialog, "Rename").click();
  await text(page.getByRole("heading", { level: 1 })).toBe("Loans");

  const settings = page.url();
  await button(page, "Delete this entity…").click();
  await dialog.getByRole("textbox").fill("Leases");
  await button(dialog, "Delete").click();
  await text(dialog.getByRole("alert")).toBe("That is not its name.");
  await dialog.getByRole("textbox").fill("Loans");
  await button(dialog, "Delete").click();
  await text(toasts(page)).toContain("Loans is deleted");
  await page.goto(settings);
  await text(page.getByRole("main")).toContain("There is no such entity");
});

test("settings are saved and reset, and the recipe downloads", async () => {
  const { page, server } = app;
  await page.goto(`${await server.load("Tuned", sample("trades/1-front-office.csv"))}/settings`);
  const agreement = page.getByLabel("Agreement for the same column", { exact: true });
  await agreement.fill("90.5");
  await page.getByLabel("Words to prefer", { exact: true }).fill("ref,  code");
  await button(page, "Save settings").click();
  await text(toasts(page)).toContain("The settings are saved");
  await page.reload();
  expect(await agreement.inputValue()).toBe("90.5");
  expect(await server.graphql('{ entity(name: "Tuned") { settings { samePercent preferWords } } }')).toEqual({
    entity: { settings: { samePercent: 90.5, preferWords: ["ref", "code"] } },
  });
  await button(page, "Reset: Agreement for the same column").click();
  await expect.poll(() => agreement.inputValue()).toBe("95");
  await expectAccessible(page);
  await page.getByRole("link", { name: "History" }).click();
  await button(page.getByRole("dialog", { name: "Leave without saving?" }), "Cancel").click();

  const recipe = await downloaded(page, () => button(page, "Download the recipe").click());
  expect(recipe.name).toBe("Tuned.recipe.json");
  expect(JSON.parse(recipe.content.toString())).toMatchObject({ datasets: [{ name: "1-front-office" }] });
});

test("the history shows what a version changed, and restores an earlier one", async () => {
  const { page, server } = app;
  await server.load("Restored", sample("products/1-catalogue.csv"));
  const entity = await server.load("Restored", sample("products/3-catalogue-april.csv"), "--as-new");
  await page.goto(`${entity}/history`);
  const latest = page.getByRole("row", { name: "Current" });
  await text(latest).toMatch(/^2 .*3-catalogue-april.* 2 \+1 85 \+5 2 \+2/);
  await button(latest, "What changed").click();
  await page.reload();
  const changes = page.getByRole("region", { name: "Changes in version 2" });
  await expect.poll(() => changes.getByRole("cell", { name: "Added", exact: true }).count()).toBe(5);
  expect(await changes.getByRole("cell", { name: "It was" }).count()).toBe(2);
  await expectAccessible(page);

  await button(page, "Restore").click();
  await button(page.getByRole("dialog"), "Restore").click();
  await text(latest).toMatch(/^3 .* 1 −1 80 −5 0 −2/);
});
