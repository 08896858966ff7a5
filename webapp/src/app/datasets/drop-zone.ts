import {
  ChangeDetectionStrategy,
  Component,
  type ElementRef,
  inject,
  input,
  signal,
  viewChild,
} from "@angular/core";
import { Upload } from "lucide";
import { Access } from "../api/access";
import { Icon } from "../ui/icon";
import { Uploads } from "./uploads";

/** Takes files that are chosen, or dropped anywhere on the page. */
@Component({
  selector: "cv-drop-zone",
  imports: [Icon],
  templateUrl: "./drop-zone.html",
  styleUrl: "./drop-zone.css",
  host: {
    "[class.first]": "isFirst()",
    "(document:dragenter)": "enter($event, 1)",
    "(document:dragleave)": "enter($event, -1)",
    "(document:dragover)": "hover($event)",
    "(document:drop)": "drop($event)",
  },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class DropZone {
  readonly entity = input.required<string>();
  /** Whether the page has nothing else on it. */
  readonly isFirst = input(false);
  /** Whether adding files is the next thing to do on the page. */
  readonly isMain = input(true);

  protected readonly Upload = Upload;
  protected readonly access = inject(Access);
  /** How many elements the dragged files are over. They enter the next before they leave the last. */
  protected readonly depth = signal(0);
  private readonly uploads = inject(Uploads);
  private readonly description = viewChild.required<ElementRef<HTMLInputElement>>("description");

  protected enter(event: DragEvent, by: number): void {
    if (hasFiles(event) && this.access.canWrite()) this.depth.update((depth) => Math.max(depth + by, 0));
  }

  protected hover(event: DragEvent): void {
    if (hasFiles(event)) event.preventDefault();
  }

  protected drop(event: DragEvent): void {
    if (!hasFiles(event)) return;
    event.preventDefault();
    this.depth.set(0);
    if (this.access.canWrite()) this.add(event.dataTransfer?.files);
  }

  protected add(files: FileList | null | undefined): void {
    const description = this.description().nativeElement;
    this.uploads.add(this.entity(), [...(files ?? [])], description.value.trim());
    description.value = "";
  }
}

const hasFiles = (event: DragEvent): boolean => event.dataTransfer?.types.includes("Files") ?? false;
