import {
  afterRenderEffect,
  ChangeDetectionStrategy,
  Component,
  computed,
  ElementRef,
  inject,
  linkedSignal,
} from "@angular/core";
import { RouterLink } from "@angular/router";
import { SearchX, TriangleAlert, X } from "lucide";
import { FeedFactsDocument } from "../api/generated";
import { query } from "../api/query";
import { Bar } from "../ui/bar";
import { Empty } from "../ui/empty";
import { Icon } from "../ui/icon";
import { Loaded } from "../ui/loaded";
import { CountPipe, SharePipe } from "../ui/pipes";
import { Prose } from "../ui/prose";
import { findingsOf, Report } from "./report";

const FIRST_SHOWN = 8;

/** One feed: whether it can go, who else holds its cells, and what it alone has. */
@Component({
  selector: "cv-feed-panel",
  imports: [Bar, CountPipe, Empty, Icon, Loaded, Prose, RouterLink, SharePipe],
  templateUrl: "./feed-panel.html",
  styleUrl: "./feed-panel.css",
  host: {
    class: "card",
    role: "complementary",
    tabindex: "-1",
    "[attr.aria-label]": "report.isSurvey() ? 'Feed' : 'Dataset'",
    "(keydown.escape)": "close()",
  },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class FeedPanel {
  protected readonly icons = { SearchX, TriangleAlert, X };
  protected readonly report = inject(Report);
  protected readonly answer = query(FeedFactsDocument, () => this.report.ask({ file: this.report.feed() }));
  protected readonly feed = computed(() => findingsOf(this.answer.value())?.feed);
  protected readonly most = linkedSignal({
    source: this.report.feed,
    computation: (): number => FIRST_SHOWN,
  });
  protected readonly ALL = Infinity;
  private opener: Element | null = null;

  constructor() {
    const host = inject<ElementRef<HTMLElement>>(ElementRef).nativeElement;
    afterRenderEffect(() => {
      this.report.feed();
      if (!host.contains(document.activeElement)) this.opener = document.activeElement;
      host.focus({ preventScroll: true });
    });
  }

  protected close(): void {
    if (this.opener instanceof HTMLElement) this.opener.focus({ preventScroll: true });
    this.report.select(null);
  }
}
