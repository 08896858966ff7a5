// A guide that moves a visible pointer, at a pace that a viewer can follow.

import type { Locator, Page } from "playwright-core";
import type { Guide } from "../../e2e/journey";
import type { Film } from "./film";

const MILLISECONDS = { caption: 900, scroll: 600, glide: 450, click: 300, key: 55, point: 1100, stop: 1500 };

/** A headless browser draws no pointer. */
function addPointer(glide: number): void {
  const pointer = document.createElement("div");
  pointer.id = "pointer";
  pointer.popover = "manual";
  pointer.style.cssText = `inset: -12px auto auto -12px; width: 24px; height: 24px; margin: 0; padding: 0;
    border: 2px solid var(--surface); border-radius: 50%; outline: 1px solid var(--ink); background: var(--ink);
    opacity: 0.45; pointer-events: none; translate: 720px 560px; transition: translate ${glide}ms ease-in-out`;
  document.body.append(pointer);
  pointer.showPopover();
  addEventListener("mousedown", () => pointer.animate({ scale: [1, 0.55, 1] }, 280), true);
  // Dialogs open in the top layer, where the latest is uppermost.
  addEventListener(
    "toggle",
    ({ target }) => {
      if (target === pointer) return;
      pointer.hidePopover();
      pointer.showPopover();
    },
    true,
  );
}

export async function presenter(page: Page, film: Film): Promise<Guide> {
  const pause = (after: keyof typeof MILLISECONDS): Promise<void> => page.waitForTimeout(MILLISECONDS[after]);
  await page.evaluate(addPointer, MILLISECONDS.glide);

  async function glideTo(target: Locator): Promise<void> {
    await target.waitFor();
    const isScrolled = await target.evaluate((element) => {
      const { top, bottom } = element.getBoundingClientRect();
      const isOutside = top < 0 || bottom > innerHeight - 100;
      if (isOutside) element.scrollIntoView({ behavior: "smooth", block: "center" });
      return isOutside;
    });
    if (isScrolled) await pause("scroll");
    await target.evaluate((element) => {
      const { x, y, width, height } = element.getBoundingClientRect();
      // Low in the element, so that its text can still be read.
      document
        .getElementById("pointer")
        ?.style.setProperty("translate", `${x + width / 2}px ${y + height * 0.85}px`);
    });
    await pause("glide");
  }

  async function click(target: Locator): Promise<void> {
    await glideTo(target);
    await target.click();
    await pause("click");
  }

  return {
    click,
    async say(caption) {
      film.caption(caption);
      await pause("caption");
    },
    async type(box, text) {
      await click(box);
      await box.selectText();
      await box.pressSequentially(text, { delay: MILLISECONDS.key });
    },
    async point(target) {
      await glideTo(target);
      await target.hover();
      await pause("point");
    },
    reach: () => pause("stop"),
  };
}
