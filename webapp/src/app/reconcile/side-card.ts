import { ChangeDetectionStrategy, Component, computed, inject, input, signal } from "@angular/core";
import { Database, Download, FileSpreadsheet, Settings2, Upload } from "lucide";
import { Activity } from "../api/activity";
import type { Side } from "../api/generated";
import { DatasetPicker } from "../datasets/dataset-picker";
import { ReadingForm } from "../review/reading-form";
import { Bar } from "../ui/bar";
import { Icon } from "../ui/icon";
import { BytesPipe, CountPipe, MomentPipe } from "../ui/pipes";
import { Popover } from "../ui/popover";
import { Session } from "./session";
import { ReconcileWork, type SentFile } from "./work";

/** One side's file. It takes the first, and each later version, by a drop or by choice. */
@Component({
  selector: "cv-side-card",
  imports: [Bar, BytesPipe, CountPipe, DatasetPicker, Icon, MomentPipe, Popover, ReadingForm],
  templateUrl: "./side-card.html",
  styleUrl: "./side-card.css",
  host: {
    class: "card",
    role: "group",
    "[attr.aria-label]": "label() + ' side'",
    "[class.vacant]": "!given()",
    "[class.over]": "isOver()",
    "(dragover)": "$event.preventDefault(); isOver.set(session.canWrite())",
    "(dragleave)": "isOver.set(false)",
    "(drop)": "$event.preventDefault(); isOver.set(false); take($event.dataTransfer?.files)",
  },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class SideCard {
  readonly side = input.required<Side>();

  protected readonly icons = { Database, Download, FileSpreadsheet, Settings2, Upload };
  protected readonly session = inject(Session);
  protected readonly activity = inject(Activity);
  private readonly work = inject(ReconcileWork);

  protected readonly isOver = signal(false);
  protected readonly label = computed(() => (this.side() === "LEFT" ? "Left" : "Right"));
  protected readonly given = computed(
    () => this.session.shown()?.[this.side() === "LEFT" ? "left" : "right"],
  );
  /** A file has arrived once the side has it, although its job goes on to pair the rows. */
  protected readonly arrival = computed(() => {
    const arrival = this.work.arrivalAt(this.session.id(), this.side());
    return arrival && (this.given()?.version ?? 0) === arrival.after ? arrival : undefined;
  });

  protected readonly sent = computed(() => this.work.sentTo(this.session.id(), this.side()));

  protected take(files: FileList | null | undefined): void {
    const file = files?.[0];
    if (file && this.session.canWrite() && !this.arrival()) this.send({ file, reading: {} });
  }

  protected send(sent: SentFile): void {
    void this.work.upload(this.session.id(), this.side(), sent, this.given()?.version ?? 0);
  }

  protected choose(dataset: string): void {
    void this.work.choose(this.session.id(), this.side(), dataset);
  }
}
