import { DIALOG_DATA, DialogRef } from "@angular/cdk/dialog";
import { ChangeDetectionStrategy, Component, computed, inject, linkedSignal, signal } from "@angular/core";
import { Api } from "../api/api";
import { Connection } from "../api/connection";
import { AddRelationshipDocument, AttributeNamesDocument, EntityNamesDocument } from "../api/generated";
import { query } from "../api/query";
import { Loaded } from "../ui/loaded";
import { Prose } from "../ui/prose";
import { Submission } from "../ui/submission";

@Component({
  selector: "cv-relationship-dialog",
  imports: [Loaded, Prose],
  template: `
    <form class="dialog" (submit)="$event.preventDefault(); submit()">
      <h2>New relationship</h2>
      <cv-loaded [query]="own">
        <cv-loaded [query]="entities">
          <label class="field">
            The values of
            <select #from class="input" required (change)="attribute.set(from.value)">
              <option value="">Choose an attribute</option>
              @for (option of own.value()?.entity?.attributes?.nodes; track option.name) {
                <option [value]="option.name">{{ option.name }}</option>
              }
            </select>
          </label>
          <label class="field">
            Name records of
            <select #entity class="input" required (change)="to.set(entity.value)">
              <option value="">Choose an entity</option>
              @for (option of entities.value()?.entities?.nodes; track option.id) {
                <option [value]="option.id">{{ option.name }}</option>
              }
            </select>
          </label>
          <label class="field">
            By their attribute
            <select #by class="input" required [disabled]="!target()" (change)="toAttribute.set(by.value)">
              <option value="" [selected]="!toAttribute()">Choose an attribute</option>
              @for (option of target()?.attributes?.nodes; track option.name) {
                <option [value]="option.name" [selected]="option.name === toAttribute()">
                  {{ option.name }}
                </option>
              }
            </select>
          </label>
        </cv-loaded>
      </cv-loaded>
      @if (submission.failure() || other.error()?.message; as failure) {
        <p class="notice bad" role="alert"><cv-prose [text]="failure" /></p>
      }
      <footer>
        <button class="button" type="button" (click)="dialog.close()">Cancel</button>
        <button class="button primary" type="submit" [disabled]="!attribute() || !toAttribute()">Add</button>
      </footer>
    </form>
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class RelationshipDialog {
  private readonly entity = inject<string>(DIALOG_DATA);
  private readonly api = inject(Api);
  private readonly connection = inject(Connection);

  protected readonly dialog = inject(DialogRef);
  protected readonly submission = new Submission("Add the relationship");
  protected readonly attribute = signal("");
  protected readonly to = signal("");
  protected readonly entities = query(EntityNamesDocument, () => ({}));
  protected readonly own = query(AttributeNamesDocument, () => ({ entity: this.entity }));
  protected readonly other = query(AttributeNamesDocument, () =>
    this.to() ? { entity: this.to() } : undefined,
  );
  protected readonly target = computed(
    () => {
      const entity = this.other.value()?.entity;
      return entity?.id === this.to() ? entity : undefined;
    },
    { equal: (a, b) => a?.id === b?.id },
  );
  /** The other entity's key, if that is one attribute, until a person chooses. */
  protected readonly toAttribute = linkedSignal(() => {
    const [key = "", ...more] = this.target()?.key ?? [];
    return more.length > 0 ? "" : key;
  });

  protected submit(): void {
    const ends = { attribute: this.attribute(), to: this.to(), toAttribute: this.toAttribute() };
    void this.submission.run(async () => {
      await this.api.request(AddRelationshipDocument, { entity: this.entity, ...ends });
      this.connection.refresh();
    });
  }
}
