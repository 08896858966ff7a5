import { DIALOG_DATA, DialogRef } from "@angular/cdk/dialog";
import { ChangeDetectionStrategy, Component, inject, signal } from "@angular/core";
import { type Item, OrderList } from "../ui/order-list";

/** Closes with the attributes' names in their new order. */
@Component({
  selector: "cv-reorder-dialog",
  imports: [OrderList],
  template: `
    <div class="dialog">
      <h2>Order of attributes</h2>
      <p class="quiet">The master and its exports have their columns in this order.</p>
      <cv-order-list [(items)]="items" />
      <footer>
        <button class="button" type="button" (click)="dialog.close()">Cancel</button>
        <button class="button primary" type="button" [disabled]="items() === attributes" (click)="save()">
          Save
        </button>
      </footer>
    </div>
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class ReorderDialog {
  protected readonly attributes = inject<readonly Item[]>(DIALOG_DATA);
  protected readonly dialog = inject<DialogRef<string[]>>(DialogRef);
  protected readonly items = signal(this.attributes);

  protected save(): void {
    this.dialog.close(this.items().map(({ name }) => name));
  }
}
