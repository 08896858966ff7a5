import { ChangeDetectionStrategy, Component, computed, inject, input } from "@angular/core";
import { count } from "../ui/format";
import { OptionList } from "../ui/option-list";
import { Popover } from "../ui/popover";
import { Report } from "./report";

/** Narrows a report to one of its entities, if it has several. */
@Component({
  selector: "cv-entity-choice",
  imports: [OptionList, Popover],
  template: `
    @if (report.entities().length > 1) {
      @let shown = chosen() || "All entities";
      <button class="input" type="button" [aria-label]="'Entity: ' + shown" [cvPopover]="list">
        {{ shown }}
      </button>
      <ng-template #list let-popover="dialogRef">
        <div class="popover">
          <cv-option-list
            label="Entity"
            [options]="options()"
            (picked)="popover.close(); report.narrow($event)"
          />
        </div>
      </ng-template>
    }
  `,
  styles: `
    :host {
      display: contents;
    }
    button {
      width: 180px;
    }
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class EntityChoice {
  /** For a view that needs an entity: the one that it shows until another is chosen. */
  readonly fallback = input("");

  protected readonly report = inject(Report);
  protected readonly chosen = computed(() => this.report.entity()?.name ?? this.fallback());
  protected readonly options = computed(() =>
    [
      ...(this.fallback() ? [] : [{ value: "", label: "All entities" }]),
      ...this.report
        .entities()
        .map(({ name, feedCount }) => ({ value: name, label: name, hint: count(feedCount, "feed") })),
    ].map((option) => ({ ...option, isChosen: option.value === this.chosen() })),
  );
}
