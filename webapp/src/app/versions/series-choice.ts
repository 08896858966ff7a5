import { ChangeDetectionStrategy, Component, input, output } from "@angular/core";
import type { Series } from "../api/generated";

/** Snapshot or batches, with what each means. */
@Component({
  selector: "cv-series-choice",
  template: `
    <fieldset class="choices beside" [disabled]="disabled()">
      <legend>{{ legend() }}</legend>
      @for (option of options; track option.series) {
        <label>
          <input
            type="radio"
            name="series"
            [checked]="option.series === series()"
            (change)="chosen.emit(option.series)"
          />
          <span
            ><b>{{ option.name }}</b
            ><small>{{ option.meaning }}</small></span
          >
        </label>
      }
    </fieldset>
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class SeriesChoice {
  readonly legend = input.required<string>();
  readonly series = input.required<Series | null>();
  readonly disabled = input(false);
  readonly chosen = output<Series>();

  protected readonly options: { series: Series; name: string; meaning: string }[] = [
    {
      series: "SNAPSHOT",
      name: "Snapshot",
      meaning: "It replaces the last version. Rows that it lacks are dropped.",
    },
    {
      series: "BATCHES",
      name: "Batches",
      meaning: "It adds to the earlier versions. A row replaces one with its key.",
    },
  ];
}
