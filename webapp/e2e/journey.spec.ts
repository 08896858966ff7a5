import { expect, test } from "vitest";
import { expectAccessible, text, useApp } from "./harness";
import { briskGuide, journey, type Stop } from "./journey";
import { tour } from "./tour";

const app = useApp();

const SHOWN: Record<Stop, RegExp> = {
  review: /Records 200 → 206 Rows that find a record 188 of 194 Conflicts 0 → 2/,
  datasets: /208 records · 17 attributes · 3 datasets · 5 conflicts/,
  lineage: /Desk derived PV 1 column Account 1 column LegalEntity 1 column/,
  master: /TRD410105 from 3 of 3 datasets .* GrossValue 3866994.50 3866982.00 lost 3866994.50 won/,
  compare: /Only in the first 12 In both, equal 186 In both, differing 2 Only in the second 6/,
  edits: /Stale Change Price of TRD410141 from 111.840 to 112.09/,
  reconciliation: /97.6% of 594 left rows .* Terminal is terminal_serial in hex/,
  check: /Failed 1 violation/,
  survey: /Feeds \d+ in 20 files/,
};

test("three files become one master, which is exported, and then every other part is used", async () => {
  const { page } = app;
  const reached: Stop[] = [];
  const guide = briskGuide(async (stop) => {
    await text(page.getByRole("main")).toMatch(SHOWN[stop]);
    await expectAccessible(page);
    reached.push(stop);
  });
  await page.goto("/");
  const exported = await journey(page, guide);
  await tour(page, guide);

  expect(reached).toEqual(Object.keys(SHOWN));
  const [header, ...records] = exported.trim().split(/\r?\n/);
  expect(header).toBe(
    "TradeId,TradeDate,Book,Trader,Counterparty,ISIN,Side,Quantity,Price,Currency,GrossValue,Status,Desk,PV,Account,LegalEntity",
  );
  expect(records).toHaveLength(208);
  expect(records.find((record) => record.startsWith("TRD410105"))).toBe(
    "TRD410105,2025-03-05,SGPLIQ,T115,Mossspire Asset Management,ZZ4302762349,BUY,3675000,105.224,GBP,3866994.50,CONFIRMED,Treasury,-31567.75,004697043,Fernhollow Asia Pte",
  );
});
