import { ChangeDetectionStrategy, Component, input } from "@angular/core";
import { DraftReview } from "./draft-review";

/** The router keeps a page when only its parameters change, but each draft needs a session of its own. */
@Component({
  selector: "cv-review-page",
  imports: [DraftReview],
  template: `
    @for (id of [draft()]; track id) {
      <cv-draft-review [entity]="entity()" [id]="id" />
    }
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class ReviewPage {
  readonly entity = input.required<string>();
  readonly draft = input.required<string>();
}
