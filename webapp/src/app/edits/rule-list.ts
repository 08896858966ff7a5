import { ChangeDetectionStrategy, Component, inject, input, signal } from "@angular/core";
import { Sparkles } from "lucide";
import { Access } from "../api/access";
import { Activity } from "../api/activity";
import { DecideRuleDocument, RulesDocument } from "../api/generated";
import { query } from "../api/query";
import { GridView } from "../grid/grid-view";
import { Pager } from "../grid/pager";
import { Empty } from "../ui/empty";
import { Loaded } from "../ui/loaded";
import { CountPipe } from "../ui/pipes";
import { Prose } from "../ui/prose";
import { Signer } from "../ui/signature";
import type { EditScope } from "./edit-list";
import { byWhom } from "./wording";

@Component({
  selector: "cv-rule-list",
  imports: [CountPipe, Empty, Loaded, Pager, Prose],
  template: `
    <cv-loaded [query]="answer">
      @if (answer.value()?.entity?.rules; as rules) {
        @if (rules.totalCount === 0) {
          <cv-empty heading="No rule is on offer yet" [icon]="Sparkles">
            <p>
              When three edits follow a pattern, such as one value always becoming another, it is offered here
              as a rule. An accepted rule also corrects rows that nobody has seen.
            </p>
          </cv-empty>
        } @else {
          <p class="intro quiet">
            An accepted rule corrects every row that fits it, in this version and all later ones. A cell's own
            edit comes first.
          </p>
          <ul>
            @for (rule of rules.nodes; track rule.id) {
              @let isLocked = deciding() === rule.id || !access.canWrite();
              <li>
                <span class="state">
                  <span class="badge" [class]="states[rule.state].tone">{{ states[rule.state].label }}</span>
                </span>
                <div class="grow">
                  <p>
                    <cv-prose [text]="rule.description" />
                    <span class="quiet"> · {{ rule.dataset?.name }}</span>
                  </p>
                  <p>
                    <small>{{ rule.support | count: "edit follows" : "edits follow" }} it</small>
                    <small class="quiet">{{ some(rule.examples, rule.support) }}</small>
                  </p>
                  <p>
                    @if (rule.counterExampleCount; as against) {
                      <small class="against"
                        >It also changes {{ against | count: "row" }} that people left alone or changed
                        otherwise</small
                      >
                      <small class="quiet">{{ some(rule.counterExamples, against) }}</small>
                    } @else {
                      <small>No row speaks against it</small>
                    }
                  </p>
                  @if (rule.decided; as round) {
                    <small class="quiet">{{ states[rule.state].label }} {{ byWhom(round) }}</small>
                  }
                </div>
                <div class="row">
                  @if (rule.state !== "ACCEPTED") {
                    <button
                      class="button"
                      type="button"
                      [class.primary]="rule.state === 'OFFERED'"
                      [disabled]="isLocked"
                      (click)="decide(rule.id, true)"
                    >
                      Accept
                    </button>
                  }
                  @if (rule.state !== "DISMISSED") {
                    <button
                      class="button"
                      type="button"
                      [disabled]="isLocked"
                      (click)="decide(rule.id, false)"
                    >
                      {{ rule.state === "OFFERED" ? "Dismiss" : "Stop using it" }}
                    </button>
                  }
                </div>
              </li>
            }
          </ul>
          <cv-pager noun="rule" [view]="view" [total]="rules.totalCount" />
        }
      }
    </cv-loaded>
  `,
  styles: `
    ul {
      margin: 0;
      padding: 0;
    }
    .intro,
    li {
      padding: var(--s3) var(--s4);
    }
    li {
      display: flex;
      align-items: flex-start;
      gap: var(--s3);
      border-top: 1px solid var(--rule);
      overflow-wrap: anywhere;
    }
    .state {
      flex: 0 0 76px;
    }
    .against {
      color: var(--warn);
    }
  `,
  host: { class: "card", role: "region", "aria-label": "Rules" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class RuleList {
  readonly scope = input.required<EditScope>();
  readonly note = input.required<string>();

  protected readonly Sparkles = Sparkles;
  protected readonly byWhom = byWhom;
  protected readonly states = {
    OFFERED: { label: "On offer", tone: "warn" },
    ACCEPTED: { label: "Accepted", tone: "accent" },
    DISMISSED: { label: "Dismissed", tone: "" },
  };
  protected readonly access = inject(Access);
  private readonly activity = inject(Activity);
  private readonly signer = inject(Signer);

  protected readonly view = new GridView();
  protected readonly answer = query(RulesDocument, () => ({ ...this.scope(), ...this.view.window() }));
  protected readonly deciding = signal("");

  protected some(keys: readonly string[], all: number): string {
    return keys.length === 0 ? "" : `${keys.length < all ? ", such as" : ":"} ${keys.join(", ")}`;
  }

  protected async decide(rule: string, accept: boolean): Promise<void> {
    const variables = { entity: this.scope().entity, rule, accept, signature: this.signer.sign(this.note()) };
    this.deciding.set(rule);
    await this.activity.run(accept ? "Accept the rule" : "Dismiss the rule", DecideRuleDocument, variables);
    this.deciding.set("");
  }
}
