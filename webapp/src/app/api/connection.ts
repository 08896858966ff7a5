import { Injectable, signal } from "@angular/core";
import type { Failure } from "./failure";

const RETRY_MILLISECONDS = 1500;
/** The playground keeps the token under the same name. */
const TOKEN = "token";

/** Whether the server can be reached and lets us in, and when what is shown should be read again. */
@Injectable({ providedIn: "root" })
export class Connection {
  readonly isLost = signal(false);
  readonly needsToken = signal(false);
  /** Every query runs again when this grows. */
  readonly revision = signal(0);

  private returned = Promise.resolve();

  get token(): string {
    return sessionStorage.getItem(TOKEN) ?? "";
  }

  useToken(token: string): void {
    sessionStorage.setItem(TOKEN, token);
  }

  refresh(): void {
    this.revision.update((revision) => revision + 1);
  }

  /** Takes note of a failure that concerns every request. */
  observe(failure: Failure): void {
    if (failure.code === "UNAUTHENTICATED") this.needsToken.set(true);
    if (failure.code === "UNAVAILABLE" && !this.isLost()) this.returned = this.reconnect();
  }

  /** Resolves once the server answers. */
  whenBack(): Promise<void> {
    return this.returned;
  }

  private async reconnect(): Promise<void> {
    this.isLost.set(true);
    do {
      await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
    } while (!(await fetch("/healthz").catch(() => null))?.ok);
    this.isLost.set(false);
    this.refresh();
  }
}
