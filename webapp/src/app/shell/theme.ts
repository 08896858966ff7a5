import { computed, effect, Injectable, signal } from "@angular/core";

const CHOICE = "theme";

/** Light or dark: as the system has it, until a person chooses. */
@Injectable({ providedIn: "root" })
export class Theme {
  private readonly system = matchMedia("(prefers-color-scheme: dark)");
  private readonly isSystemDark = signal(this.system.matches);
  private readonly choice = signal(localStorage.getItem(CHOICE));

  readonly isDark = computed(() => (this.choice() ? this.choice() === "dark" : this.isSystemDark()));

  constructor() {
    this.system.addEventListener("change", ({ matches }) => this.isSystemDark.set(matches));
    effect(() => (document.documentElement.dataset["theme"] = this.isDark() ? "dark" : "light"));
  }

  toggle(): void {
    const choice = this.isDark() ? "light" : "dark";
    localStorage.setItem(CHOICE, choice);
    this.choice.set(choice);
  }
}
