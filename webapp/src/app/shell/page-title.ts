import { effect, inject, Injectable, signal } from "@angular/core";
import { Title } from "@angular/platform-browser";
import { type RouterStateSnapshot, TitleStrategy } from "@angular/router";

/** Names the browser's tab, as in "Master · Trades · Converge". */
@Injectable({ providedIn: "root" })
export class PageTitle extends TitleStrategy {
  /** What the page is about. */
  readonly subject = signal("");

  private readonly page = signal("");

  constructor() {
    super();
    const title = inject(Title);
    effect(() => title.setTitle([this.page(), this.subject(), "Converge"].filter(Boolean).join(" · ")));
  }

  override updateTitle(state: RouterStateSnapshot): void {
    this.page.set(this.buildTitle(state) ?? "");
  }
}
