import { ChangeDetectionStrategy, Component, computed, input, linkedSignal, output } from "@angular/core";
import type { ReadingInput } from "../api/generated";

interface Field {
  name: keyof ReadingInput;
  label: string;
  /** Each value, with its label. A field that has none is typed. */
  choices?: [string | boolean, string][];
}

const FIELDS: Field[] = [
  {
    name: "delimiter",
    label: "Delimiter",
    choices: [
      [",", "Comma"],
      [";", "Semicolon"],
      ["tab", "Tab"],
      ["|", "Vertical bar"],
      ["space", "Space"],
      [":", "Colon"],
      ["~", "Tilde"],
      ["^", "Caret"],
      ["none", "None: one column"],
    ],
  },
  {
    name: "header",
    label: "First row",
    choices: [
      [true, "Names the columns"],
      [false, "Is data"],
    ],
  },
  {
    name: "quote",
    label: "Quotes",
    choices: [
      ['"', "Double"],
      ["'", "Single"],
      ["none", "None"],
    ],
  },
  {
    name: "escape",
    label: "A quote inside quotes",
    choices: [
      ["double", "Is doubled"],
      ["backslash", "Follows a backslash"],
    ],
  },
  { name: "encoding", label: "Encoding" },
  {
    name: "trailer",
    label: "Last line",
    choices: [
      [true, "Is a trailer"],
      [false, "Is data"],
    ],
  },
];

/** A file's reading overrides. What a person leaves open is worked out from the file. */
@Component({
  selector: "cv-reading-form",
  templateUrl: "./reading-form.html",
  styles: `
    :host {
      display: block;
    }
    fieldset {
      display: grid;
      grid-template-columns: repeat(2, minmax(0, 1fr));
      gap: var(--s3);
      margin: 0;
      padding: 0;
      border: 0;
    }
    h3,
    .check,
    footer {
      grid-column: 1 / -1;
    }
    footer {
      justify-content: flex-end;
    }
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class ReadingForm {
  readonly sheets = input<readonly string[]>([]);
  readonly fileName = input.required<string>();
  readonly overrides = input.required<ReadingInput>();
  readonly isLocked = input(false);
  readonly applied = output<ReadingInput>();

  protected readonly encodings = [
    "utf-8",
    "utf-16le",
    "utf-16be",
    "windows-1252",
    "iso-8859-15",
    "shift_jis",
  ];
  /** An answer that changes nothing must not undo what is half filled in. */
  private readonly saved = computed(() => this.overrides(), {
    equal: (a, b) => JSON.stringify(a) === JSON.stringify(b),
  });
  protected readonly reading = linkedSignal<ReadingInput>(() => this.saved());
  protected readonly fields = computed((): Field[] => {
    const sheet: Field = {
      name: "sheet",
      label: "Sheet",
      choices: this.sheets().map((name) => [name, name]),
    };
    if (this.sheets().length > 0)
      return [sheet, ...FIELDS.filter(({ name }) => name === "header" || name === "trailer")];
    // A workbook that could not be read has no list of sheets.
    const isWorkbook = /\.(xls\w?|ods)$/i.test(this.fileName());
    return isWorkbook ? [{ ...sheet, choices: undefined }, ...FIELDS] : FIELDS;
  });

  protected set(name: keyof ReadingInput, value: string | boolean | number | undefined): void {
    this.reading.update((reading) => ({ ...reading, [name]: value === "" ? null : (value ?? null) }));
  }

  protected apply(reading: ReadingInput): void {
    this.applied.emit({ ...reading });
  }
}
