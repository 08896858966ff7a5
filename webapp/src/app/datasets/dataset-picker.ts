import {
  afterRenderEffect,
  ChangeDetectionStrategy,
  Component,
  computed,
  ElementRef,
  inject,
  output,
} from "@angular/core";
import { ComparableDatasetsDocument } from "../api/generated";
import { query } from "../api/query";
import { count } from "../ui/format";
import { Loaded } from "../ui/loaded";
import { OptionList } from "../ui/option-list";

/** Every entity's datasets to pick from, for a popover. */
@Component({
  selector: "cv-dataset-picker",
  imports: [Loaded, OptionList],
  template: `
    <cv-loaded [query]="answer">
      @if (options().length > 0) {
        <cv-option-list label="Datasets" [options]="options()" (picked)="picked.emit($event)" />
      } @else if (answer.value()) {
        <p class="quiet">No entity has a dataset yet.</p>
      }
    </cv-loaded>
  `,
  styles: `
    :host {
      display: block;
      width: min(342px, 92vw);
    }
    p {
      padding: var(--s4);
    }
  `,
  host: { class: "popover" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class DatasetPicker {
  readonly picked = output<{ id: string; name: string }>();

  protected readonly answer = query(ComparableDatasetsDocument, () => ({}));
  protected readonly options = computed(() =>
    (this.answer.value()?.entities.nodes ?? []).flatMap((entity) =>
      entity.datasets.nodes.map((dataset) => ({
        value: dataset,
        label: dataset.name,
        hint: count(dataset.rowCount, "row"),
        group: entity.name,
      })),
    ),
  );

  constructor() {
    // The list comes after the popover has placed the focus.
    const host = inject<ElementRef<HTMLElement>>(ElementRef).nativeElement;
    afterRenderEffect(() => this.answer.value() && host.querySelector("input")?.focus());
  }
}
