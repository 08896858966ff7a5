import { ChangeDetectionStrategy, Component, type ElementRef, inject, input, viewChild } from "@angular/core";
import { Upload } from "lucide";
import { Access } from "../api/access";
import { FileDrop } from "../ui/file-drop";
import { Icon } from "../ui/icon";
import { Arrivals } from "../versions/arrivals";
import { FileSorter } from "../versions/file-sorter";
import { Uploads } from "./uploads";

/** Takes files that are chosen, or dropped anywhere on the page. */
@Component({
  selector: "cv-drop-zone",
  imports: [FileDrop, Icon],
  templateUrl: "./drop-zone.html",
  styleUrl: "./drop-zone.css",
  host: { "[class.first]": "isFirst()" },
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
  private readonly sorter = inject(FileSorter);
  private readonly arrivals = inject(Arrivals);
  private readonly uploads = inject(Uploads);
  private readonly description = viewChild.required<ElementRef<HTMLInputElement>>("description");

  protected async add(list: FileList | null | undefined): Promise<void> {
    const [entity, description] = [this.entity(), this.description().nativeElement];
    const sorted = await this.sorter.sort(entity, [...(list ?? [])]);
    if (!sorted) return;
    const added = sorted.filter(({ dataset }) => !dataset).map(({ file }) => file);
    this.uploads.add(entity, added, description.value.trim());
    for (const { file, dataset } of sorted) if (dataset) this.arrivals.send({ entity, id: dataset }, file);
    description.value = "";
  }
}
