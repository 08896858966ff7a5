import { computed, inject, Injectable, type Signal } from "@angular/core";
import { toSignal } from "@angular/core/rxjs-interop";
import { ActivatedRoute, Router } from "@angular/router";

export type Parameters = Record<string, string | number | readonly string[] | null>;

/** The address's query parameters, where every page keeps its view, so that a link or a reload restores it. */
@Injectable({ providedIn: "root" })
export class Address {
  private readonly router = inject(Router);
  private readonly parameters = toSignal(inject(ActivatedRoute).queryParamMap, { requireSync: true });

  /** A parameter, or "" if it is absent. */
  text(name: string): Signal<string> {
    return computed(() => this.parameters().get(name) ?? "");
  }

  /** A parameter that may be given several times. */
  list(name: string): Signal<string[]> {
    return computed(() => this.parameters().getAll(name), {
      equal: (a, b) => JSON.stringify(a) === JSON.stringify(b),
    });
  }

  /** Sets some parameters. Null or "" removes one. With `replace`, Back passes over the change. */
  set(changes: Parameters, { replace = false } = {}): void {
    const entries = Object.entries(changes).map(
      ([name, value]) => [name, value === "" ? null : value] as const,
    );
    void this.router.navigate([], {
      queryParams: Object.fromEntries(entries),
      queryParamsHandling: "merge",
      replaceUrl: replace,
    });
  }
}
