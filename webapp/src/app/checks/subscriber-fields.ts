import { ChangeDetectionStrategy, Component, computed, model } from "@angular/core";
import { Mail, Webhook, X } from "lucide";
import { CheckAbilitiesDocument } from "../api/generated";
import { query } from "../api/query";
import { Icon } from "../ui/icon";
import { changed, type SubscriberForm } from "./check-form";

@Component({
  selector: "cv-subscriber-fields",
  imports: [Icon],
  template: `
    @for (subscriber of subscribers(); track $index) {
      <div class="row" role="group" [aria-label]="'Subscriber ' + ($index + 1)">
        <cv-icon class="quiet" [icon]="subscriber.isWebhook ? icons.Webhook : icons.Mail" />
        <input
          #address
          class="input grow"
          required
          [type]="subscriber.isWebhook ? 'url' : 'email'"
          [placeholder]="subscriber.isWebhook ? 'https://example.com/hook' : 'team@example.com'"
          [aria-label]="subscriber.isWebhook ? 'Webhook' : 'Mail address'"
          [value]="subscriber.address"
          (input)="set($index, { address: address.value })"
        />
        <label class="check" title="Leaves out the runs that pass with no anomaly">
          <input
            #only
            type="checkbox"
            [checked]="subscriber.onlyProblems"
            (change)="set($index, { onlyProblems: only.checked })"
          />
          Only problems
        </label>
        <button
          class="button plain square"
          type="button"
          [aria-label]="'Remove subscriber ' + ($index + 1)"
          (click)="subscribers.set(subscribers().toSpliced($index, 1))"
        >
          <cv-icon [icon]="icons.X" />
        </button>
      </div>
    }
    <div class="row">
      <button class="button" type="button" [disabled]="lacksMail()" (click)="add(false)">
        <cv-icon [icon]="icons.Mail" /> Add a mail address
      </button>
      <button class="button" type="button" (click)="add(true)">
        <cv-icon [icon]="icons.Webhook" /> Add a webhook
      </button>
      @if (lacksMail()) {
        <small class="quiet">Mail is off, because this server has been given no mail server.</small>
      }
    </div>
  `,
  styles: `
    :host {
      --gap: var(--s2);
    }
  `,
  host: { class: "stack" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class SubscriberFields {
  readonly subscribers = model.required<SubscriberForm[]>();

  private readonly abilities = query(CheckAbilitiesDocument, () => ({}));
  protected readonly icons = { Mail, Webhook, X };
  protected readonly lacksMail = computed(() => this.abilities.value()?.canMail === false);

  protected set(position: number, changes: Partial<SubscriberForm>): void {
    this.subscribers.update((all) => changed(all, position, changes));
  }

  protected add(isWebhook: boolean): void {
    this.subscribers.update((all) => [...all, { isWebhook, address: "", onlyProblems: false }]);
  }
}
