import { ChangeDetectionStrategy, Component, inject, signal } from "@angular/core";
import { LockKeyhole } from "lucide";
import { Api } from "../api/api";
import { Connection } from "../api/connection";
import { Failure } from "../api/failure";
import { AdmissionDocument } from "../api/generated";
import { Empty } from "../ui/empty";

/** Stands in place of every page while the server wants an access token. */
@Component({
  selector: "cv-token-form",
  imports: [Empty],
  template: `
    <h1 class="unseen">Access token</h1>
    <cv-empty class="card" heading="This server needs an access token" [icon]="LockKeyhole">
      <p>Its operator has it. This tab keeps it until you close the tab.</p>
      <form class="row" (submit)="$event.preventDefault(); submit(token.value)">
        <input
          #token
          class="input"
          type="password"
          size="32"
          aria-label="Access token"
          required
          pattern="[ -~]+"
        />
        <button class="button primary" type="submit">Continue</button>
      </form>
      @if (failure(); as failure) {
        <p class="notice bad" role="alert">{{ failure }}</p>
      }
    </cv-empty>
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class TokenForm {
  protected readonly LockKeyhole = LockKeyhole;
  protected readonly failure = signal("");
  private readonly api = inject(Api);
  private readonly connection = inject(Connection);

  protected async submit(token: string): Promise<void> {
    this.connection.useToken(token.trim());
    try {
      await this.api.request(AdmissionDocument, {});
      this.connection.needsToken.set(false);
      this.connection.refresh();
    } catch (error) {
      const { code, message } = Failure.from(error);
      this.failure.set(code === "UNAUTHENTICATED" ? "The server does not know this token." : message);
    }
  }
}
