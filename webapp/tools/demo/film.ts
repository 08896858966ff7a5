// Records a page with Chromium's screencast, and has ffmpeg set a band of captions under it.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Page } from "playwright-core";

/** A picture, which stays from this moment until the next one's. */
interface Frame {
  readonly file: string;
  readonly seconds: number;
}

const now = (): number => Date.now() / 1000;

export class Film {
  private readonly captions: { text: string; seconds: number }[] = [];

  constructor(private readonly page: Page) {}

  caption(text: string): void {
    this.captions.push({ text, seconds: now() });
  }

  /** Films the page while `action` runs. The page is used up by drawing the captions. */
  async record(action: () => Promise<unknown>, path: string): Promise<void> {
    const folder = mkdtempSync(join(tmpdir(), "converge-film-"));
    try {
      const start = now();
      const frames = await this.capture(action, folder);
      const end = now();
      const inputs = [frames, await this.drawCaptions(folder)].flatMap((track, position) => {
        const list = join(folder, `${position}.txt`);
        writeFileSync(list, playlist(track, start, end));
        return ["-f", "concat", "-i", list];
      });
      const filter =
        "[0]fps=20,format=rgb24[page];[1]fps=20,format=rgb24[band];[page][band]vstack,format=yuv420p";
      // A page of text changes little, so rare key frames are what keeps the file small.
      const encoding = ["-c:v", "libx264", "-crf", "29", "-g", "600", "-movflags", "+faststart"];
      const length = ["-t", (end - start).toFixed(2)];
      execFileSync(
        "ffmpeg",
        ["-v", "error", "-y", ...inputs, "-filter_complex", filter, ...encoding, ...length, path],
        {
          stdio: "inherit",
        },
      );
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  }

  private async capture(action: () => Promise<unknown>, folder: string): Promise<Frame[]> {
    const frames: Frame[] = [];
    const session = await this.page.context().newCDPSession(this.page);
    session.on("Page.screencastFrame", ({ data, metadata, sessionId }) => {
      const file = `frame-${frames.length}.jpg`;
      writeFileSync(join(folder, file), data, "base64");
      frames.push({ file, seconds: metadata.timestamp ?? now() });
      // The last frame may come as the session ends.
      session.send("Page.screencastFrameAck", { sessionId }).catch(() => undefined);
    });
    await session.send("Page.startScreencast", { format: "jpeg", quality: 95 });
    await action();
    await session.detach();
    return frames.sort((a, b) => a.seconds - b.seconds);
  }

  /** The page has the app's font and colours, which ffmpeg's own text would not. */
  private async drawCaptions(folder: string): Promise<Frame[]> {
    const frames: Frame[] = [];
    for (const { text, seconds } of this.captions) {
      await this.page.evaluate((text) => {
        const band = document.createElement("p");
        band.textContent = text;
        band.style.cssText = `background: var(--ink); color: var(--surface); font-size: 25px; font-weight: 500;
          line-height: 80px; text-align: center`;
        document.body.replaceChildren(band);
      }, text);
      const file = `caption-${frames.length}.png`;
      await this.page.locator("p").screenshot({ path: join(folder, file) });
      frames.push({ file, seconds });
    }
    return frames;
  }
}

/** The frames in the form of ffmpeg's concat format, which heeds a duration only if a file follows it. */
function playlist(frames: readonly Frame[], start: number, end: number): string {
  const entries = frames.map(({ file, seconds }, position) => {
    const duration = (frames[position + 1]?.seconds ?? end) - (position === 0 ? start : seconds);
    return `file ${file}\nduration ${Math.max(duration, 0.001).toFixed(3)}\n`;
  });
  return `${entries.join("")}file ${frames.at(-1)?.file}\n`;
}
