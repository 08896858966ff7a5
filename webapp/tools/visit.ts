// Goes through the web app once, and prints what each step showed and when. bench/browser.py checks it.

import { launch } from "../e2e/browser";

interface Plan {
  entity: string;
  reconciliation: string;
  sortedBy: string;
  term: string;
  file: string;
  column: string;
}

interface Seen {
  milliseconds: number;
  text: string;
  range: string;
}

const PATIENCE_MILLISECONDS = 600_000;
const RANGE = "cv-pager [role=status]";
const firstRow = (grid: string): string => `[aria-label=${grid}][aria-busy=false] tbody tr`;

const plan = JSON.parse(process.argv[2] ?? "") as Plan;
const browser = await launch();

async function newPage() {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  // The page's own clock leaves out the time that the driver takes to aim. A load starts it at 0.
  await page.addInitScript(() => {
    for (const kind of ["click", "input"]) {
      addEventListener(kind, ({ timeStamp }) => performance.mark("acted", { startTime: timeStamp }), true);
    }
  });
  return page;
}

type Page = Awaited<ReturnType<typeof newPage>>;

/** Waits for the first frame in which `selector` has a text other than `before`. */
async function shown(page: Page, selector: string, before = ""): Promise<Seen> {
  const seen = await page.waitForFunction(
    ({ selector, before, RANGE }) => {
      if (document.title.startsWith("Not found")) throw new Error(`The app has no ${location.pathname}`);
      const text = document.querySelector(selector)?.textContent.trim();
      if (!text || text === before) return undefined;
      const acted = performance.getEntriesByName("acted").at(-1)?.startTime ?? 0;
      const range = document.querySelector(RANGE)?.textContent ?? "";
      return { milliseconds: performance.now() - acted, text, range };
    },
    { selector, before, RANGE },
    { timeout: PATIENCE_MILLISECONDS },
  );
  return (await seen.jsonValue()) as Seen;
}

async function open(page: Page, url: string, selector: string): Promise<Seen> {
  await page.goto(url, { waitUntil: "commit" });
  return shown(page, selector);
}

async function after(page: Page, act: () => Promise<void>, selector: string, before = ""): Promise<Seen> {
  const [seen] = await Promise.all([shown(page, selector, before), act()]);
  return seen;
}

async function visit(): Promise<Record<string, Seen>> {
  const page = await newPage();
  const press = (name: string) => () => page.getByRole("button", { name, exact: true }).click();
  const key = `${firstRow("Records")} td`;

  const master = await open(page, `${plan.entity}/master`, key);
  const next = await after(page, press("Next page"), key, master.text);
  const sort = await after(page, press(plan.sortedBy), key, next.text);
  const clickRow = (): Promise<void> => page.locator(key).first().click();
  const record = await after(page, clickRow, "[aria-label=Record]:has(tbody tr) h2");
  await page.keyboard.press("Escape");
  const type = (): Promise<void> => page.getByLabel("Search records").fill(plan.term);
  const search = await after(page, type, RANGE, sort.range.trim());

  await page.goto(`${plan.entity}/datasets`);
  await press(`Actions for ${plan.file}`)();
  const clickReview = (): Promise<void> => page.getByRole("menuitem", { name: "Review" }).click();
  const mapping = `[aria-label="Column ${plan.column}"] [aria-label^=Mapping]`;
  const review = await after(page, clickReview, mapping);

  const pairs = await open(await newPage(), `${plan.reconciliation}/matched`, firstRow("Matched"));
  return { master, next, sort, record, search, review, pairs };
}

try {
  console.log(JSON.stringify(await visit()));
} finally {
  await browser.close();
}
