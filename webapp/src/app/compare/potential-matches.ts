import { ChangeDetectionStrategy, Component, computed, input, signal } from "@angular/core";

const SHOWN_AT_FIRST = 3;

/** The attributes that a column may be, best first. A long list opens on demand. */
@Component({
  selector: "cv-potential-matches",
  template: `
    {{ shown().join(", ") || "None" }}
    @if (more() > 0) {
      <button class="link" type="button" [attr.aria-expanded]="isOpen()" (click)="isOpen.set(!isOpen())">
        {{ isOpen() ? "Fewer" : more() + " more" }}
      </button>
    }
  `,
  styles: `
    :host {
      font-size: var(--small);
    }
    button {
      white-space: nowrap;
    }
  `,
  host: { class: "quiet" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class PotentialMatches {
  readonly names = input.required<readonly string[]>();

  protected readonly isOpen = signal(false);
  protected readonly more = computed(() => this.names().length - SHOWN_AT_FIRST);
  protected readonly shown = computed(() =>
    this.names().slice(0, this.isOpen() ? undefined : SHOWN_AT_FIRST),
  );
}
