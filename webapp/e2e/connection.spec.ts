import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { downloaded, expectAccessible, sample, text, useApp } from "./harness";
import { button, column, excuse, review, save, settled } from "./steps";

describe("a server that goes away", () => {
  const app = useApp();

  test("the banner shows, nothing typed is lost, and the page catches up", async () => {
    const { page, server } = app;
    await review(
      page,
      await server.load("Trades", sample("trades/1-front-office.csv")),
      sample("trades/2-risk.csv"),
    );
    await server.stop();
    const name = column(page, "Desk").getByLabel("Name");
    await name.fill("Trading desk");
    await page.getByLabel("Description").fill("Typed while away");
    const banner = page.getByRole("alert");
    await text(banner).toContain("The server cannot be reached.");
    await expectAccessible(page);

    await server.start();
    await banner.waitFor({ state: "detached" });
    await settled(page);
    await text(page.getByRole("group", { name: "After saving" })).toContain("Trading desk");
    expect(await name.inputValue()).toBe("Trading desk");
    await save(page);
    expect(await page.getByRole("textbox", { name: "Description of 2-risk.csv" }).inputValue()).toBe(
      "Typed while away",
    );
    excuse(app, /net::ERR_/);
  });
});

describe("a server that wants a token", () => {
  const tokens = {
    CONVERGE_TOKEN: "writer-0123456789abcdef",
    CONVERGE_READ_TOKEN: "reader-0123456789abcdef",
  };
  const app = useApp(tokens);
  const file = sample("products/1-catalogue.csv");

  async function enter(token: string): Promise<void> {
    await app.page.getByLabel("Access token").fill(token);
    await button(app.page, "Continue").click();
  }

  test("the right token opens the page that was asked for, with uploads and downloads", async () => {
    const { page, server } = app;
    const entity = await server.load("Products", file);
    await page.goto(entity);
    await enter("wrong");
    await text(page.getByRole("alert")).toBe("The server does not know this token.");
    await expectAccessible(page);
    await enter(tokens.CONVERGE_TOKEN);
    await page.getByRole("link", { name: "1-catalogue.csv", exact: true }).click();
    const original = await downloaded(page, () => button(page, "Download the original").click());
    expect(original.content).toEqual(readFileSync(file));
    await review(page, entity, sample("products/2-vendor-prices.csv"));
    await save(page);
    await text(page.getByRole("main")).toContain("82 records");
    excuse(app, /status of 401/);
  });

  test("the read-only token can look and download, and what would change things is disabled", async () => {
    const { page, server } = app;
    await page.goto(await server.load("Read", file));
    await enter(tokens.CONVERGE_READ_TOKEN);
    await text(page.getByRole("banner")).toContain("Read-only access");
    await text(page.getByRole("main")).toContain("Your access token can read, but cannot add files.");
    expect(await button(page, "Choose files").isDisabled()).toBe(true);
    await button(page, "Actions for 1-catalogue.csv").click();
    expect(await page.getByRole("menuitem", { name: "Remove" }).isDisabled()).toBe(true);
    const original = await downloaded(page, () => page.getByRole("menuitem", { name: "Download" }).click());
    expect(original.name).toBe("1-catalogue.csv");
    await page.getByRole("link", { name: "Settings" }).click();
    expect(await button(page, "Delete this entity…").isDisabled()).toBe(true);
    await expectAccessible(page);
    excuse(app, /status of 401/);
  });
});
