import { effect } from "@angular/core";
import type { Query } from "../api/query";

/** For what is running. */
export const BRISK = 700;
/** For what a schedule or another person may change at any time. */
export const IDLE = 4000;

/**
 * Reads a query again so many milliseconds after each answer, or not at all while `pause` gives undefined.
 * A hidden tab rests, since every query runs again when it is shown. Call it where `inject` may be called.
 */
export function poll(answer: Query, pause: () => number | undefined): void {
  effect((onCleanup) => {
    const milliseconds = pause();
    if (milliseconds === undefined || answer.isLoading() || answer.error()) return;
    const timer = setTimeout(() => document.hidden || answer.reload(), milliseconds);
    onCleanup(() => clearTimeout(timer));
  });
}
