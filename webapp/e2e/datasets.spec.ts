import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { downloaded, expectAccessible, sample, text, useApp } from "./harness";
import { button, chooseFiles, column, createEntity, HOSTILE, save, settled, toasts } from "./steps";

const app = useApp();
const trades = ["1-front-office", "2-risk", "3-ledger"].map((name) => sample(`trades/${name}.csv`));
const waiting = () => app.page.getByRole("region", { name: "Waiting for review" });
const listed = () => app.page.getByRole("region", { name: "In the master" });

test("a dropped file goes on to its review, and is listed with its description", async () => {
  const { page } = app;
  await page.goto(await createEntity(app, "Dropped"));
  await page.getByLabel("Description of the new files").fill(HOSTILE);
  await expectAccessible(page);
  const dataTransfer = await page.evaluateHandle(() => {
    const transfer = new DataTransfer();
    transfer.items.add(new File(["Id,Name\nA1,Oak\nA2,Elm\n"], "trees.csv"));
    return transfer;
  });
  await page.dispatchEvent("h1", "dragenter", { dataTransfer });
  await page.getByText("Drop to upload").waitFor();
  await page.dispatchEvent("h1", "drop", { dataTransfer });
  await settled(page);
  await text(page.locator("[aria-current=page]")).toBe("Datasets");
  await save(page);
  await text(listed().getByRole("row", { name: "trees.csv" })).toMatch(
    / 2 Id Starts the master 2 records Mappings/,
  );

  const description = page.getByRole("textbox", { name: "Description of trees.csv" });
  expect(await description.inputValue()).toBe(HOSTILE);
  await description.fill("From the nursery");
  await description.press("Enter");
  await expect
    .poll(() => app.server.graphql('{ entity(name: "Dropped") { datasets { nodes { description } } } }'))
    .toEqual({ entity: { datasets: { nodes: [{ description: "From the nursery" }] } } });
});

test("several files wait through a reload, and are reviewed in order or accepted as proposed", async () => {
  const { page } = app;
  await page.goto(await createEntity(app, "Queued"));
  await chooseFiles(page, ...trades);
  await text(waiting()).toMatch(/(Ready to review.*){3}/);
  await page.reload();
  await text(waiting()).toMatch(/1-front-office.*200 rows.*2-risk.*194 rows.*3-ledger.*185 rows/);
  await expectAccessible(page);
  await page.getByRole("link", { name: "Review in order" }).click();
  await settled(page);
  await button(page, "Save and review next").click();
  await button(page, "Join: Ref → TradeId").waitFor();

  await page.getByRole("link", { name: "Back to the datasets" }).click();
  await button(page, "Accept all as proposed").click();
  await text(page.getByRole("main")).toMatch(/208 records.*3 datasets/);
  await text(listed().getByRole("row", { name: "2-risk.csv" })).toContain(
    "194 Ref Ref → TradeId 188 of 194 rows matched · 6 new records",
  );
  await waiting().waitFor({ state: "detached" });
  await expectAccessible(page);
});

test("an upload goes on while another page is open, can be cancelled, and guards the tab", async () => {
  const { page } = app;
  await page.goto(await createEntity(app, "Slow"));
  await button(page, "Choose files").waitFor();
  const network = await page.context().newCDPSession(page);
  const throttle = (uploadThroughput: number) =>
    network.send("Network.emulateNetworkConditions", {
      offline: false,
      latency: 0,
      downloadThroughput: -1,
      uploadThroughput,
    });
  await network.send("Network.enable");
  await throttle(100_000);
  const rows = Array.from({ length: 100_000 }, (_, row) => `K${row},${"x".repeat(30)}\n`).join("");
  await chooseFiles(page, app.server.file("big.csv", `Id,Note\n${rows}`), sample("trades/2-risk.csv"));
  await text(waiting()).toMatch(/big.csv.*Uploading.*2-risk.csv.*Waiting to be uploaded/);
  await page.getByRole("link", { name: "History" }).click();
  await text(toasts(page)).toContain("Upload big.csv 1 more file to follow");

  const [question] = await Promise.all([page.waitForEvent("dialog"), page.close({ runBeforeUnload: true })]);
  expect(question.type()).toBe("beforeunload");
  await question.dismiss();

  await button(toasts(page), "Cancel").click();
  await text(toasts(page)).toContain("2-risk.csv is waiting for review");
  await page.getByRole("link", { name: "Datasets" }).click();
  await text(waiting().getByRole("listitem")).toMatch(/^2-risk.csv/);
  await button(page, "Discard 2-risk.csv").click();
  await button(page.getByRole("dialog"), "Discard").click();
  await page.getByRole("heading", { name: "Add the first dataset" }).waitFor();
});

test("a bad file says where it is broken, and its reading options set the row aside", async () => {
  const { page, server } = app;
  const rows = Array.from({ length: 40 }, (_, row) =>
    row === 20 ? `K20,${HOSTILE},1,extra` : `K${row},Tree ${row},${row * 7}`,
  );
  await page.goto(await createEntity(app, "Broken"));
  await chooseFiles(page, server.file("ragged.csv", ["Id,Name,Height", ...rows, ""].join("\n")));
  await text(page.getByRole("alert")).toMatch(
    /This file could not be read.*line 22.*with “Set broken rows aside”/,
  );
  expect(await button(page, "Save to the master").isDisabled()).toBe(true);
  await expectAccessible(page);
  await page.getByRole("link", { name: "Back to the datasets" }).click();
  await text(waiting()).toContain("line 22");
  await page.getByRole("link", { name: "Reading options" }).click();
  await page.getByLabel("Set broken rows aside").check();
  await button(page, "Read again").click();
  await settled(page);
  await save(page);
  await page.getByRole("link", { name: "ragged.csv", exact: true }).click();
  await page.getByRole("link", { name: "Rejects 1" }).click();
  await text(page.getByRole("region", { name: "Rejects" })).toMatch(/22 .*K20,<img src=x/);
});

test("a dataset's page has its rows, details and original, by direct link", async () => {
  const { page, server } = app;
  await page.goto(await server.load("Settlements", sample("settlements")));
  await page.getByRole("link", { name: "3-payment-legs.csv", exact: true }).click();
  await text(page.getByRole("status")).toContain("1–50 of 280 rows");
  await button(page, /lines left out/).click();
  await text(page.getByRole("dialog")).toMatch(/title.*trailer/);
  await page.keyboard.press("Escape");
  await page.getByRole("link", { name: "Details 280" }).click();
  await page.reload();
  await text(page.getByRole("region", { name: "Details" })).toMatch(/^record row PaymentId/);
  await expectAccessible(page);
  const file = await downloaded(page, () => button(page, "Download the original").click());
  expect(file).toEqual({
    name: "3-payment-legs.csv",
    content: readFileSync(sample("settlements/3-payment-legs.csv")),
  });
});

test("datasets are prioritised, reordered, reviewed again and removed", async () => {
  const { page, server } = app;
  await page.goto(await server.load("Managed", ...trades));
  const dialog = page.getByRole("dialog");
  await button(page, "Priority").click();
  await button(dialog, "Move 3-ledger up").click();
  await text(dialog.getByRole("listitem")).toBe("1 1-front-office 2 3-ledger 3 2-risk");
  await page.keyboard.press("Enter");
  await expectAccessible(page);
  await button(dialog, "Save").click();
  await expect
    .poll(() => server.graphql('{ entity(name: "Managed") { priority } }'))
    .toEqual({ entity: { priority: ["3-ledger", "1-front-office", "2-risk"] } });

  await button(page, "Merge order").click();
  await button(dialog, "Move 2-risk down").click();
  await button(dialog, "Save").click();
  await text(listed().getByRole("rowheader")).toMatch(/1-front-office.*3-ledger.*2-risk/);

  await button(page, "Actions for 2-risk.csv").click();
  await page.getByRole("menuitem", { name: "Review again" }).click();
  await button(column(page, "Desk"), /^Mapping/).click();
  await button(dialog, "Skip").click();
  await text(page.getByRole("status")).toContain("Saving removes 1 attribute.");
  await save(page);

  await button(page, "Actions for 2-risk.csv").click();
  await page.getByRole("menuitem", { name: "Remove" }).click();
  await button(dialog, "Remove").click();
  await text(page.getByRole("main")).toMatch(/205 records.*2 datasets/);
});
