// Writes the README's screenshots and video into the folder that is named. scripts/demo runs it.

import { mkdirSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Browser, Page } from "playwright-core";
import { launch } from "../../e2e/browser";
import { briskGuide, journey, type Stop } from "../../e2e/journey";
import { Server } from "../../e2e/server";
import { tour } from "../../e2e/tour";
import { Film } from "./film";
import { presenter } from "./presenter";

const WINDOW = { width: 1440, height: 900 };
/** The height of each picture. The comparison is long, and its rows are at its end. */
const PICTURES: Partial<Record<Stop, number>> = {
  review: 900,
  lineage: 876,
  master: 900,
  compare: 1024,
  reconciliation: 900,
  check: 900,
  survey: 900,
};
const PICTURE_BYTES = 250_000;
const VIDEO_BYTES = 3_000_000;

async function onEmptyServer(browser: Browser, work: (page: Page) => Promise<void>): Promise<void> {
  const server = new Server();
  try {
    await server.start();
    const page = await browser.newPage({ viewport: WINDOW, colorScheme: "light", locale: "en-GB" });
    await page.goto(server.url);
    await page.getByRole("button", { name: "Load the samples" }).waitFor();
    await work(page);
    await page.close();
  } finally {
    await server.remove();
  }
}

function report(path: string, limit: number): void {
  const { size } = statSync(path);
  console.log(`${path}: ${Math.ceil(size / 1000)} kB`);
  if (size > limit) throw new Error(`${path} is over its limit of ${limit / 1000} kB`);
}

async function takePictures(page: Page, folder: string): Promise<void> {
  const guide = briskGuide(async (stop) => {
    const [path, height] = [join(folder, `${stop}.png`), PICTURES[stop]];
    if (!height) return;
    await page.mouse.move(0, 0);
    await page.evaluate(() => scrollTo(0, 0));
    const clip = { x: 0, y: 0, width: WINDOW.width, height };
    const style = "cv-job-indicator { display: none !important }";
    await page.screenshot({ path, clip, style, fullPage: height > WINDOW.height, animations: "disabled" });
    report(path, PICTURE_BYTES);
  });
  await journey(page, guide);
  await tour(page, guide);
}

async function recordVideo(page: Page, path: string): Promise<void> {
  const film = new Film(page);
  const guide = await presenter(page, film);
  await film.record(async () => {
    await journey(page, guide);
    await tour(page, guide);
    await page.waitForTimeout(1500);
  }, path);
  report(path, VIDEO_BYTES);
}

const [folder] = process.argv.slice(2);
if (!folder) throw new Error("Name the folder to write to");
mkdirSync(folder, { recursive: true });
const browser = await launch();
try {
  await onEmptyServer(browser, (page) => takePictures(page, folder));
  await onEmptyServer(browser, (page) => recordVideo(page, join(folder, "demo.mp4")));
} finally {
  await browser.close();
}
