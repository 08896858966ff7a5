import { ChangeDetectionStrategy, Component, computed, input, signal } from "@angular/core";
import { RouterLink } from "@angular/router";
import type { ChartedPointFragment } from "../api/generated";
import { moment } from "../ui/format";
import { CountPipe, MomentPipe } from "../ui/pipes";
import { chartLayout, estimate, figure } from "./chart-layout";

/** More dots than this would hide the lines. */
const MOST_DOTS = 45;

/** One figure from run to run, on both sides. Each run is a link, and the arrow keys go from one to the next. */
@Component({
  selector: "cv-metric-chart",
  imports: [CountPipe, MomentPipe, RouterLink],
  templateUrl: "./metric-chart.html",
  styleUrl: "./metric-chart.css",
  host: { class: "card padded" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class MetricChart {
  readonly item = input.required<string>();
  readonly metric = input.required<string>();
  readonly points = input.required<ChartedPointFragment[]>();

  protected readonly figure = figure;
  protected readonly estimate = estimate;
  protected readonly layout = computed(() => chartLayout(this.points()));
  protected readonly pointedAt = signal("");
  /** The run whose figures are written out: the one that is pointed at, or else the newest. */
  protected readonly shown = computed(
    () => this.points().find(({ run }) => run === this.pointedAt()) ?? this.points().at(-1),
  );
  protected readonly anomalies = computed(
    () => this.points().filter(({ expected }) => expected !== null).length,
  );
  protected readonly dots = computed(() =>
    this.layout().places.filter(({ expected }, _, all) => all.length <= MOST_DOTS || expected !== null),
  );
  protected readonly links = computed(() =>
    this.points().map(({ run, at, source, target, expected }) => ({
      run,
      label:
        `${moment(at)}: source ${figure(source)}, target ${figure(target)}` +
        (expected === null ? "" : `. An anomaly: about ${estimate(expected)} was expected`),
    })),
  );

  protected step(event: Event, to: Element | null): void {
    event.preventDefault();
    if (to instanceof HTMLElement) to.focus();
  }
}
