import { ChangeDetectionStrategy, Component, computed, input, signal } from "@angular/core";
import { RouterLink } from "@angular/router";
import { FileSpreadsheet, KeyRound, Layers } from "lucide";
import { chainWords } from "../conversions/conversion";
import { Icon } from "../ui/icon";
import { CountPipe } from "../ui/pipes";
import { HEAD, layOut, type Line, ROW } from "./lineage-layout";
import type { Attribute, Column, Dataset } from "./model";

type Part = Attribute | Column | Dataset;

/** Lines from the datasets' columns to the attributes that they fill. Pointing at a part picks out its lines. */
@Component({
  selector: "cv-lineage",
  imports: [CountPipe, Icon, RouterLink],
  templateUrl: "./lineage.html",
  styleUrl: "./lineage.css",
  host: { "[style.--line.px]": "ROW", "[style.--head.px]": "HEAD" },
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class Lineage {
  readonly attributes = input.required<readonly Attribute[]>();
  /** How many attributes the whole master has. */
  readonly total = input.required<number>();
  readonly datasets = input.required<readonly Dataset[]>();
  /** The id of the one dataset that is drawn, or "" for all. */
  readonly dataset = input.required<string>();

  protected readonly chainWords = chainWords;
  protected readonly icons = { FileSpreadsheet, KeyRound, Layers };
  protected readonly ROW = ROW;
  protected readonly HEAD = HEAD;
  protected readonly legend = Object.entries({
    new: "Starts the attribute",
    same: "Same values",
    composite: "One section of a composite",
    determined: "Determined by the attribute",
    conflict: "Has conflicts",
  });
  protected readonly layout = computed(() => layOut(this.attributes(), this.datasets(), this.dataset()));
  protected readonly pointed = signal<Part | undefined>(undefined);

  /** The lines of the part that is pointed at, and the parts at their ends. */
  protected readonly lit = computed(() => {
    const pointed = this.pointed();
    const lines = this.layout().sides.flatMap((side) => side.lines);
    const touched = lines.map((line) => [line, line.attribute, line.column, line.column.dataset]);
    return new Set<Part | Line>(touched.filter((parts) => pointed && parts.includes(pointed)).flat());
  });

  protected styleOf({ column, fills, conflictCount }: Line): string {
    if (conflictCount > 0) return "conflict";
    return fills && column.mapping.kind === "DETERMINED" ? "new" : column.mapping.kind.toLowerCase();
  }
}
