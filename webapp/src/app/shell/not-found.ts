import { ChangeDetectionStrategy, Component, input } from "@angular/core";
import { RouterLink } from "@angular/router";
import { Compass } from "lucide";
import { Empty } from "../ui/empty";

@Component({
  selector: "cv-not-found",
  imports: [Empty, RouterLink],
  template: `
    <h1 class="unseen">Not found</h1>
    <cv-empty class="card" [heading]="'There is no such ' + (what() ?? 'page')" [icon]="Compass">
      <p>It may have been deleted, or the link may be incomplete.</p>
      <a class="button" routerLink="/">See all entities</a>
    </cv-empty>
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class NotFound {
  readonly what = input<string>();

  protected readonly Compass = Compass;
}
