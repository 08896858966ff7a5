import { beforeAll, expect, test } from "vitest";
import { cellsOf, expectQueryGivesView, exportedLines } from "./grids";
import { expectAccessible, sample, text, useApp } from "./harness";
import { HOSTILE } from "./steps";

const app = useApp();
let trades: string;

const button = (name: string) => app.page.getByRole("button", { name });
const region = (name: string) => app.page.getByRole("region", { name, exact: true });
const range = () => text(app.page.locator("cv-pager").getByRole("status"));
/** How many are only in the first, equal, differing, and only in the second. */
const overlap = (noun: string) =>
  text(app.page.getByRole("group", { name: `Overlap of ${noun}` }).locator("dd"));

beforeAll(async () => {
  trades = await app.server.load("Trades", sample("trades"));
  await app.server.load("April", sample("trades-next-month"));
});

test("an entity starts with its first two datasets, and shows the columns that they share", async () => {
  const { page } = app;
  await page.goto(`${trades}/compare`);
  await overlap("rows").toBe("12 186 2 6");
  await overlap("columns").toBe("6 5 1 4");
  await text(page.getByRole("main")).toContain("Rows pair on TradeId and Ref");
  expect(await cellsOf(region("Columns in both"))).toContainEqual([
    "Quantity",
    "Quantity",
    "Qty",
    "Quantity",
    "2",
  ]);
  await region("Columns only in the second").getByRole("button", { name: "1 more" }).click();
  await text(region("Columns only in the second")).toContain("RiskKey Book, Currency, Side, By Book");
  await range().toBe("1–50 of 188 rows");
  await expectAccessible(page);

  await button("Swap the datasets").click();
  await overlap("rows").toBe("6 186 2 12");
  await page.reload();
  await text(button("First dataset")).toContain("2-risk");
  await text(region("Columns only in the second")).toContain("Trader");
});

test("each of the three tables exports, and gives its query", async () => {
  const { page } = app;
  await page.goto(`${trades}/compare`);
  await page.getByLabel("Only rows that differ").check();
  await range().toBe("2 rows");
  await text(region("Rows in both").getByRole("cell", { name: "Differs" }).first()).toBe(
    "2545000 2570000 Differs: 1-front-office has 2545000, and 2-risk has 2570000",
  );
  expect((await exportedLines(page)).slice(1)).toEqual([
    expect.stringContaining("2545000,2570000"),
    expect.stringContaining("1635000,1660000"),
  ]);
  await expectQueryGivesView(page, "Rows in both");

  for (const [side, rows] of [
    ["first", 12],
    ["second", 6],
  ] as const) {
    await page.getByRole("link", { name: `Only in the ${side}` }).click();
    await range().toBe(`${rows} rows`);
    expect(await exportedLines(page)).toHaveLength(rows + 1);
    await expectQueryGivesView(page, `Rows only in the ${side}`);
  }
});

test("datasets of two entities are compared", async () => {
  const { page } = app;
  await page.goto("/compare");
  await text(page.getByRole("main")).toContain("Choose two datasets");
  await button("First dataset").click();
  await page.getByRole("option", { name: "1-front-office Trades" }).click();
  await button("Second dataset").click();
  await page.getByRole("combobox").fill("april");
  await expectAccessible(page);
  await page.keyboard.press("Enter");
  await overlap("rows").toBe("10 178 12 30");
  await text(page.getByRole("main")).toContain(
    "1-front-office (Trades) above that of 1-front-office (April)",
  );

  await page.goto(page.url().replace(/right=\w+/, "right=gone"));
  await text(page.getByRole("main")).toContain("A dataset of this link is gone");
});

test("the key, exactness and tolerance change the comparison, and hostile text stays text", async () => {
  const { page, server } = app;
  const odd = await server.load(
    "Odd",
    server.file("a.csv", `Id,Code,${HOSTILE}\nK-101,xa,1.50\nK-205,yb,2.00\nK-309,zc,3.25\nK-412,wd,4.25\n`),
    server.file(
      "b.csv",
      `Id,Code,${HOSTILE}\nK-101,xa,1.5\nK-205,yb,2.01\nK-309,zc,3.25\nK-412,${HOSTILE},4.25\n`,
    ),
  );
  const withOptions = async (change: () => Promise<unknown>) => {
    await button("Options").click();
    await change();
    await page.getByRole("dialog").getByRole("button", { name: "Compare" }).click();
  };
  await page.goto(`${odd}/compare`);
  await overlap("rows").toBe("0 2 2 0");
  await text(region("Rows in both")).toContain(`wd ${HOSTILE}`);
  expect(await page.locator("main img").count()).toBe(0);

  await withOptions(() => page.getByLabel("Tolerance").fill("0.01"));
  await overlap("rows").toBe("0 3 1 0");
  await withOptions(() => page.getByLabel("Compare cells as written").check());
  await overlap("rows").toBe("0 1 3 0");
  await withOptions(async () => {
    await page.getByText("The key that Converge finds").waitFor();
    await button("Key column").click();
    await page.getByLabel("Column of the first").selectOption("Code");
    await page.getByLabel("Column of the second").selectOption("Code");
    await expectAccessible(page);
  });
  await overlap("rows").toBe("1 1 2 1");
  await page.reload();
  await overlap("rows").toBe("1 1 2 1");

  await page.goto(`${odd}/compare?key=Gone`);
  await button("Reset the options").click();
  await overlap("rows").toBe("0 2 2 0");
});
