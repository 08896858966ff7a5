import {
  ChangeDetectionStrategy,
  Component,
  type ElementRef,
  inject,
  input,
  output,
  viewChild,
} from "@angular/core";
import { Activity } from "../api/activity";
import { FileDrop } from "../ui/file-drop";
import { chosenEstate, droppedEstate, type Estate } from "./estate";

const TASK = "Read the folder";

/** Takes a folder or a zip that is dropped on the page, or chosen through a button of the page's own. */
@Component({
  selector: "cv-estate-picker",
  imports: [FileDrop],
  template: `
    <input
      #folder
      type="file"
      webkitdirectory
      hidden
      aria-label="Folder"
      (change)="choose(folder.files); folder.value = ''"
    />
    <input
      #zip
      type="file"
      accept=".zip"
      hidden
      aria-label="Zip"
      (change)="choose(zip.files); zip.value = ''"
    />
    <cv-file-drop [label]="label()" [disabled]="disabled()" (transferred)="drop($event)" />
  `,
  styles: `
    :host {
      display: contents;
    }
  `,
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class EstatePicker {
  /** What a drop will do. */
  readonly label = input.required<string>();
  readonly disabled = input(false);
  readonly picked = output<Estate>();

  private readonly activity = inject(Activity);
  private readonly folder = viewChild.required<ElementRef<HTMLElement>>("folder");
  private readonly zip = viewChild.required<ElementRef<HTMLElement>>("zip");

  askForFolder(): void {
    this.folder().nativeElement.click();
  }

  askForZip(): void {
    this.zip().nativeElement.click();
  }

  protected choose(files: FileList | null): void {
    this.offer(chosenEstate(files));
  }

  protected async drop(transfer: DataTransfer): Promise<void> {
    this.activity.show({ id: TASK, title: TASK, state: "running" });
    try {
      this.offer(await droppedEstate(transfer));
    } catch {
      this.refuse("The browser could not open part of it. Choose it with the button, or survey a zip of it.");
    }
  }

  private offer(estate: Estate): void {
    this.activity.dismiss(TASK);
    if (estate.files.length > 0) this.picked.emit(estate);
    else this.refuse("It has no files, or only hidden ones.");
  }

  private refuse(detail: string): void {
    this.activity.show({ id: TASK, title: TASK, state: "failed", detail });
  }
}
