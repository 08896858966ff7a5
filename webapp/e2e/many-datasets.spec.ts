import { beforeAll, expect, test } from "vitest";
import { trade, trades } from "./estates";
import { expectAccessible, text, useApp } from "./harness";
import { button, toasts } from "./steps";

const app = useApp();
const DATASETS = 55;
/** The dataset that disagrees with the others on one amount. */
const ODD = 30;

/** Letters, since files whose names differ only in a number can be versions of one feed. */
const nameOf = (number: number): string =>
  `desk_${"bcdfghjk".charAt(Math.floor(number / 8))}a${"lmnprstz".charAt(number % 8)}`;

let entity: string;
beforeAll(async () => {
  const files = Array.from({ length: DATASETS }, (_, number) => {
    const content = trades(0, 100 - number, "TradeId", "Amount", "Price");
    return app.server.file(
      `${nameOf(number)}.csv`,
      number === ODD ? content.replace("311.25", "1.25") : content,
    );
  });
  entity = await app.server.load("Desks", ...files, "--as-new");
});

test("a value's sources are read only when they are asked for, and those that differ come first", async () => {
  const { page } = app;
  await page.goto(`${entity}/master`);
  const answered = page.waitForResponse(
    (response) => !!response.request().postData()?.includes("RecordSources"),
  );
  await page.getByRole("cell", { name: trade(0), exact: true }).click();
  expect(await (await answered).text()).not.toContain('"sources"');
  await text(page.getByRole("complementary")).toContain("1 attribute in conflict");
  await button(page, "Sources of Amount").click();
  const sources = page.getByRole("list", { name: "Sources of Amount" }).getByRole("listitem");
  await text(sources).toMatch(new RegExp(`^\\w+ row 1 311.25 won ${nameOf(ODD)} row 1 1.25 lost`));
  await expectAccessible(page);
  await button(page, `Show more of its ${DATASETS} sources`).click();
  await expect.poll(() => sources.count()).toBe(DATASETS);

  await button(page, "Use 1.25").click();
  await button(page.getByRole("dialog"), "Settle").click();
  await text(page.getByRole("region", { name: "Records" }).locator(".edited")).toBe("1.25");
});

test("the mappings and the lineage show a few of them, and say how many there are", async () => {
  const { page } = app;
  await page.goto(`${entity}/mappings`);
  const columns = button(page, /^Remove Amount of/);
  await expect.poll(() => columns.count()).toBe(3);
  await button(page, /^Show more of its 55 columns ?: Amount/).click();
  await expect.poll(() => columns.count()).toBe(53);
  await page.getByRole("link", { name: "Lineage" }).click();
  await text(page.getByRole("main")).toContain("47 later datasets are not drawn");
});

test("a dataset is found in the list, and moved to the top of a long priority", async () => {
  const { page, server } = app;
  // Each has the header of the one before, and so wins over it.
  const name = nameOf(0);
  await page.goto(entity);
  await page.getByLabel("Search datasets").fill(name.toUpperCase());
  await text(page.getByRole("status")).toBe("1 dataset");
  await button(page, "Priority").click();
  await page.getByLabel("Find by name").fill(name);
  await button(page, `Move ${name} to the top`).click();
  await button(page, "Save").click();
  await toasts(page).locator(".done").waitFor();
  const { entities } = await server.graphql<{ entities: { nodes: { priority: string[] }[] } }>(
    "{ entities { nodes { priority } } }",
  );
  expect(entities.nodes[0]?.priority[0]).toBe(name);
  expect(entities.nodes[0]?.priority).toHaveLength(DATASETS);
});
