// A list's items as a table, and one item's two rows as lines that stand side by side.

import type { ItemFragment, PairDecision, ScoresFragment, SideRowFragment } from "../api/generated";
import { type Field, listTable, looksNumeric, type Table } from "../grid/table";
import type { Rules } from "../match-rules/rules";
import type { NamedColumn } from "../ui/column-choice";
import { count } from "../ui/format";
import { share } from "./figures";
import { type List, STATUSES } from "./lists";

export type Item = ItemFragment;
export type SideName = "left" | "right";
export type Sides = Record<SideName, Pick<ScoresFragment["left"], "name" | "columns">>;

export const itemId = ({ left, right }: Item): string => `${left?.number ?? ""}-${right?.number ?? ""}`;

/** An unmatched row's nearest miss stands where its partner would. */
export const rowsOf = ({ left, right, nearest }: Item): Record<SideName, SideRowFragment | null> => ({
  left: left ?? nearest,
  right: right ?? nearest,
});

export const doubtOf = ({ isSuggestion, isTied }: Item): string =>
  isSuggestion ? "Suggested" : isTied ? "Tied" : "Unsure";

export const ageOf = ({ age }: Item): string => (age === null ? "" : age === 0 ? "Today" : count(age, "day"));

const namesAt = (columns: readonly NamedColumn[], positions: readonly number[]): string =>
  positions.map((position) => columns[position]?.name).join(" + ");

function differs(item: Item, sides: Sides): string {
  const each = item.differences.map(
    ({ leftColumns, left, right }) =>
      `${namesAt(sides.left.columns, leftColumns)}: ${left || "empty"} ≠ ${right || "empty"}`,
  );
  if (each.length > 0 || (item.left && item.right)) return each.join("; ");
  if (!item.nearest) return "No row comes close";
  return item.reasons.length > 0 ? "Not alike enough" : "Its nearest is taken or undone";
}

function sideFields(side: SideName, sides: Sides, items: readonly Item[]): Field<Item>[] {
  return sides[side].columns.map(({ name }, position) => ({
    name: `${side}.${name}`,
    label: name,
    group: position === 0 ? `${side === "left" ? "Left" : "Right"}: ${sides[side].name}` : undefined,
    note: `${name} in ${sides[side].name}`,
    isNumeric: looksNumeric(items.map((item) => item[side]?.values[position])),
    cell: (item) => {
      const failing = item.differences.find((it) => it[`${side}Columns`].includes(position));
      const warning = failing && `Does not hold: ${failing.claim.replaceAll("`", "")}`;
      return { value: item[side]?.values[position] ?? null, warning };
    },
  }));
}

/** Columns are named as the API sorts them. `columns` says whether the list has confidences. */
export function itemTable(
  list: List,
  page: { nodes: readonly Item[]; totalCount: number; columns?: readonly string[] },
  sides: Sides,
): Table {
  const only = list.id === "ONLY_LEFT" ? "left" : list.id === "ONLY_RIGHT" ? "right" : undefined;
  const row = (name: string, label: string, of: SideName | "nearest"): Field<Item> => ({
    name,
    label,
    isNumeric: true,
    cell: (item) => String(item[of]?.number ?? ""),
  });
  const when = (isWanted: unknown, ...fields: Field<Item>[]): Field<Item>[] => (isWanted ? fields : []);
  return listTable(page, itemId, [
    ...(only
      ? [
          row("row", "Row", only),
          row(only === "left" ? "nearestRightRow" : "nearestLeftRow", "Nearest", "nearest"),
        ]
      : [row("leftRow", "Left", "left"), row("rightRow", "Right", "right")]),
    ...when(list.id === "REVIEW", { name: "doubt", label: "Doubt", cell: doubtOf }),
    ...when(page.columns?.includes("confidence"), {
      name: "confidence",
      label: "Confidence",
      isNumeric: true,
      cell: ({ confidence }) => (confidence === null ? "" : { value: share(confidence), share: confidence }),
    }),
    ...when(list.id === "MATCHED", { name: "pass", label: "Paired by", cell: ({ pass }) => pass ?? "" }),
    ...when(list.isTracked, {
      name: "differs",
      label: only ? "What fails" : "Differs",
      cell: (item) => differs(item, sides),
    }),
    ...when(
      list.isTracked,
      {
        name: "status",
        label: "Status",
        cell: ({ status }) => ({ value: STATUSES[status], isGood: status === "EXPLAINED" }),
      },
      { name: "age", label: "Age", isNumeric: true, cell: ageOf },
    ),
    ...when(list.isTracked && page.nodes.some(({ note }) => note), {
      name: "note",
      label: "Note",
      cell: ({ note }) => note ?? "",
    }),
    ...(only ? ([only] as const) : (["left", "right"] as const)).flatMap((side) =>
      sideFields(side, sides, page.nodes),
    ),
  ]);
}

export interface Line extends Record<SideName, readonly number[]> {
  readonly differs?: boolean;
  /** The two values as they were compared. */
  readonly converted?: Record<SideName, string>;
  readonly reason?: Item["reasons"][number];
}

/** The columns that were compared, each beside its counterpart, and then the others. */
export function linesOf(item: Item, sides: Sides, rules?: Rules): { compared: Line[]; others: Line[] } {
  const positions = (side: SideName, ids: readonly string[]): number[] =>
    ids.map((id) => sides[side].columns.findIndex((column) => column.id === id)).filter((at) => at >= 0);
  const conditions = [
    ...(rules?.passes.flatMap((pass) => pass.conditions ?? []) ?? []),
    ...(rules?.fields ?? []),
  ];
  const all: Line[] = [
    ...item.differences.map((it) => ({ left: it.leftColumns, right: it.rightColumns, differs: true })),
    ...item.reasons.map((reason) => ({ left: reason.leftColumns, right: reason.rightColumns, reason })),
    ...conditions.map((it) => ({
      left: positions("left", it.left.columns),
      right: positions("right", it.right.columns),
    })),
  ];
  all.push(
    ...item.conversions.map((it) => ({ left: it.leftColumns, right: it.rightColumns, converted: it })),
  );
  const lines = new Map<string, Line>();
  for (const line of all) {
    const key = `${line.left.join()} ${line.right.join()}`;
    lines.set(key, { ...lines.get(key), ...line });
  }
  const compared = [...lines.values()];
  const rest = (side: SideName): number[] =>
    [...sides[side].columns.keys()].filter((at) => !compared.some((line) => line[side].includes(at)));
  const [left, right] = [rest("left"), rest("right")];
  const others = Array.from({ length: Math.max(left.length, right.length) }, (_, at) => ({
    left: left.slice(at, at + 1),
    right: right.slice(at, at + 1),
  }));
  return { compared, others };
}

/** The decision to pair an item's two rows, to part them, or to leave them to the rules. */
export function decisionOn(item: Item, verdict: "pair" | "unpair" | "forget"): PairDecision {
  const rows = rowsOf(item);
  const [left, right] = [rows.left?.id ?? "", rows.right?.id ?? ""];
  if (verdict === "pair") return { pair: { left: [left], right: [right] } };
  return verdict === "unpair" ? { unpair: { left, right } } : { forget: { left, right } };
}
