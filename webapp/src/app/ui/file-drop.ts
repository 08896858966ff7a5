import { ChangeDetectionStrategy, Component, input, output, signal } from "@angular/core";
import { Upload } from "lucide";
import { Icon } from "./icon";

/** Takes files that are dropped anywhere on the page, and says what will become of them. */
@Component({
  selector: "cv-file-drop",
  imports: [Icon],
  template: `
    @if (depth() > 0) {
      <div class="veil"><cv-icon [icon]="Upload" /> {{ label() }}</div>
    }
  `,
  styles: `
    :host {
      display: contents;
    }
    .veil {
      --icon: 24px;
      position: fixed;
      z-index: 20;
      inset: var(--s3);
      display: flex;
      align-items: center;
      justify-content: center;
      gap: var(--s3);
      border: 2px dashed var(--accent);
      border-radius: var(--radius-large);
      background: color-mix(in srgb, var(--accent-soft) 92%, transparent);
      color: var(--accent);
      font-size: 20px;
      font-weight: 600;
      pointer-events: none;
    }
  `,
  host: {
    "(document:dragenter)": "enter($event, 1)",
    "(document:dragleave)": "enter($event, -1)",
    "(document:dragover)": "hover($event)",
    "(document:drop)": "drop($event)",
  },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class FileDrop {
  readonly label = input.required<string>();
  readonly disabled = input(false);
  readonly dropped = output<FileList | undefined>();
  /** The same drop, for a page that looks into folders. */
  readonly transferred = output<DataTransfer>();

  protected readonly Upload = Upload;
  /** How many elements the dragged files are over. They enter the next before they leave the last. */
  protected readonly depth = signal(0);

  protected enter(event: DragEvent, by: number): void {
    if (hasFiles(event) && !this.disabled()) this.depth.update((depth) => Math.max(depth + by, 0));
  }

  protected hover(event: DragEvent): void {
    if (hasFiles(event)) event.preventDefault();
  }

  protected drop(event: DragEvent): void {
    if (!hasFiles(event)) return;
    event.preventDefault();
    this.depth.set(0);
    if (this.disabled() || !event.dataTransfer) return;
    this.dropped.emit(event.dataTransfer.files);
    this.transferred.emit(event.dataTransfer);
  }
}

const hasFiles = (event: DragEvent): boolean => event.dataTransfer?.types.includes("Files") ?? false;
