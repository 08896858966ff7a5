import type { ListedDatasetFragment } from "../api/generated";
import { count, number } from "../ui/format";
import { SHAPE_NAMES } from "./shapes";

type Joined = Pick<ListedDatasetFragment, "join" | "position" | "rowCount" | "newRecordCount" | "supersedes">;

/** How a dataset joins, and what came of it. */
export function joinWords({ join, position, rowCount, newRecordCount, supersedes }: Joined): {
  how: string;
  outcome: string;
} {
  const added = count(newRecordCount, "new record");
  if (!join) {
    return position === 1
      ? { how: "Starts the master", outcome: count(newRecordCount, "record") }
      : { how: "Appended, with no join", outcome: added };
  }
  const outcome = [
    `${number(join.matchedRows)} of ${count(rowCount, "row")} matched`,
    newRecordCount > 0 && added,
    join.shape !== "ONE_TO_ONE" && SHAPE_NAMES[join.shape].toLowerCase(),
    supersedes && `a later export of ${supersedes}`,
  ];
  return {
    how: join.rules
      ? `By rules, on ${join.columns.join(", ")}`
      : `${join.columns.join(" + ")} → ${join.attributes.join(" + ")}`,
    outcome: outcome.filter(Boolean).join(" · "),
  };
}
