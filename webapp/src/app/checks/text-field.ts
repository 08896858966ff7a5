import { booleanAttribute, ChangeDetectionStrategy, Component, input, model } from "@angular/core";

let fields = 0;

/** A labelled text box, with an optional hint below. With `rows`, it is a box for code. */
@Component({
  selector: "cv-text-field",
  template: `
    <label [for]="id">{{ label() }}</label>
    @if (rows()) {
      <textarea
        #area
        class="input"
        spellcheck="false"
        [id]="id"
        [rows]="rows()"
        [required]="required()"
        [placeholder]="placeholder()"
        [attr.aria-describedby]="hint() ? id + '-hint' : null"
        [value]="value()"
        (input)="value.set(area.value)"
      ></textarea>
    } @else {
      <input
        #box
        class="input"
        spellcheck="false"
        [id]="id"
        [type]="type()"
        [autocomplete]="type() === 'password' ? 'new-password' : 'off'"
        [attr.min]="range()?.[0]"
        [attr.max]="range()?.[1]"
        [attr.list]="list()"
        [required]="required()"
        [placeholder]="placeholder()"
        [attr.aria-describedby]="hint() ? id + '-hint' : null"
        [value]="value()"
        (input)="value.set(box.value)"
      />
    }
    @if (hint()) {
      <small [id]="id + '-hint'">{{ hint() }}</small>
    }
  `,
  styles: `
    :host {
      min-width: 0;
    }
    label {
      font-weight: 500;
    }
    textarea {
      font: var(--small) / 1.55 var(--mono);
    }
  `,
  host: { class: "field" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class TextField {
  readonly label = input.required<string>();
  readonly value = model.required<string>();
  readonly hint = input("");
  readonly placeholder = input("");
  readonly type = input<"text" | "password" | "number">("text");
  /** The least and the greatest number. */
  readonly range = input<readonly [number, number]>();
  /** The id of a datalist. */
  readonly list = input<string>();
  readonly rows = input(0);
  readonly required = input(false, { transform: booleanAttribute });

  protected readonly id = `field-${fields++}`;
}
