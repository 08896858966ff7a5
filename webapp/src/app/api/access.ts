import { computed, Injectable } from "@angular/core";
import { AdmissionDocument } from "./generated";
import { query } from "./query";

/** What this tab's access token allows. Pages disable the controls that it does not. */
@Injectable({ providedIn: "root" })
export class Access {
  private readonly answer = query(AdmissionDocument, () => ({}));

  readonly canWrite = computed(() => this.answer.value()?.canWrite ?? true);
}
