import { Dialog } from "@angular/cdk/dialog";
import { ChangeDetectionStrategy, Component, computed, inject, input, model } from "@angular/core";
import { Plus } from "lucide";
import { ConnectionNamesDocument, type EndpointInput } from "../api/generated";
import { query } from "../api/query";
import { Icon } from "../ui/icon";
import { ConnectionDialog } from "./connection-dialog";
import { endpointName, SYSTEMS } from "./wording";

const OWN = "own";
/** An endpoint that was given whole through the API, and not as a saved connection. */
const WHOLE = "whole";

/** Chooses a check's source or its target. */
@Component({
  selector: "cv-endpoint-field",
  imports: [Icon],
  template: `
    <label [for]="label()">{{ label() }}</label>
    <div class="row">
      <select #choice class="input grow" required [id]="label()" (change)="choose(choice.value)">
        <option value="" disabled [selected]="!chosen()">Choose a connection</option>
        @for (option of options(); track option.id) {
          <option [value]="option.id" [selected]="option.id === chosen()">{{ option.name }}</option>
        }
      </select>
      <button
        class="button square"
        type="button"
        title="New connection"
        [aria-label]="'New connection for the ' + label().toLowerCase()"
        (click)="add()"
      >
        <cv-icon [icon]="Plus" />
      </button>
    </div>
    <small>{{ answer.error()?.message ?? hint() }}</small>
  `,
  styles: `
    label {
      font-weight: 500;
    }
  `,
  host: { class: "field" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class EndpointField {
  readonly label = input.required<string>();
  readonly purpose = input.required<string>();
  readonly endpoint = model.required<EndpointInput | undefined>();

  private readonly dialog = inject(Dialog);
  protected readonly Plus = Plus;
  protected readonly answer = query(ConnectionNamesDocument, () => ({}));
  private readonly saved = computed(() => this.answer.value()?.connections.nodes ?? []);
  protected readonly chosen = computed(() => {
    const endpoint = this.endpoint();
    return endpoint && (endpoint.connection ?? (endpoint.system === "CONVERGE" ? OWN : WHOLE));
  });
  protected readonly options = computed(() => [
    ...(this.chosen() === WHOLE ? [{ id: WHOLE, name: endpointName(this.endpoint() ?? {}, []) }] : []),
    { id: OWN, name: SYSTEMS.CONVERGE },
    ...this.saved().toSorted((a, b) => a.name.localeCompare(b.name)),
  ]);
  protected readonly hint = computed(() => {
    const saved = this.saved().find(({ id }) => id === this.chosen());
    const system = saved?.endpoint.system ?? this.endpoint()?.system;
    if (system === "CONVERGE") return "A master is a table such as Trades, and a dataset Trades/risk.";
    if (system === "MONGODB") return 'MongoDB. A query is JSON: {"aggregate": "trades", "pipeline": […]}';
    return this.purpose();
  });

  protected choose(id: string): void {
    this.endpoint.set(id === OWN ? { system: "CONVERGE" } : { connection: id });
  }

  protected add(): void {
    const { closed } = this.dialog.open<string>(ConnectionDialog, { ariaLabel: "New connection" });
    closed.subscribe((id) => id && this.choose(id));
  }
}
