import { CdkCopyToClipboard } from "@angular/cdk/clipboard";
import { DIALOG_DATA, DialogRef } from "@angular/cdk/dialog";
import { ChangeDetectionStrategy, Component, inject, signal } from "@angular/core";
import type { Query } from "../api/query";

/** The GraphQL query behind a grid's view, to copy or to open in the playground. */
@Component({
  selector: "cv-query-dialog",
  imports: [CdkCopyToClipboard],
  template: `
    <div class="dialog wide">
      <h2>The query behind this view</h2>
      <p class="quiet">POST it to {{ endpoint }} to get the same rows from a program.</p>
      <div class="texts">
        <pre tabindex="0" role="region" aria-label="Query">{{ text }}</pre>
        <pre tabindex="0" role="region" aria-label="Variables">{{ variables }}</pre>
      </div>
      <footer>
        <button class="button" type="button" (click)="dialog.close()">Close</button>
        <button
          class="button"
          type="button"
          [cdkCopyToClipboard]="body"
          (cdkCopyToClipboardCopied)="isCopied.set($event)"
        >
          {{ isCopied() ? "Copied" : "Copy as JSON" }}
        </button>
        <a class="button primary" target="_blank" rel="opener" cdkFocusInitial [href]="playground"
          >Open in the playground</a
        >
      </footer>
    </div>
  `,
  styles: `
    .texts {
      display: grid;
      grid-template-columns: 3fr 2fr;
      gap: var(--s3);
    }
    pre {
      max-height: 56vh;
      margin: 0;
      padding: var(--s3);
      overflow: auto;
      border-radius: var(--radius);
      background: var(--sunken);
      white-space: pre-wrap;
    }
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class QueryDialog {
  private readonly query = inject<Query>(DIALOG_DATA);

  protected readonly dialog = inject(DialogRef);
  protected readonly isCopied = signal(false);
  protected readonly endpoint = `${location.origin}/graphql`;
  protected readonly text = this.query.text.trim().replace(/^ +(?=fragment )/gm, "\n");
  protected readonly variables = JSON.stringify(this.query.variables(), null, 2);
  protected readonly body = JSON.stringify({ query: this.text, variables: this.query.variables() });
  protected readonly playground = `/graphql#query=${encodeURIComponent(this.text)}&variables=${encodeURIComponent(this.variables)}`;
}
