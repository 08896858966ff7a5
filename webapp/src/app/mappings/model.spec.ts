import { expect, test } from "vitest";
import type { MappedAttributeFragment, MappedDatasetFragment, MappingKind } from "../api/generated";
import { HEAD, layOut, ROW } from "./lineage-layout";
import { columnOptions, filledOnlyBy, type Model, modelOf, narrowed } from "./model";

type Given = [name: string, kind: MappingKind, attribute?: string, potentialMatches?: string[]];

/** A model from each dataset's columns. A column that is NEW starts the attribute that it names. */
function model(given: Record<string, Given[]>): Model {
  const all = Object.entries(given).flatMap(([id, columns]) => columns.map((column) => ({ id, column })));
  const datasets = Object.entries(given).map(([id, columns]): MappedDatasetFragment => {
    const nodes = columns.map(([name, kind, attribute = "", potentialMatches = []]) => {
      const starts = kind === "NEW" ? attribute : null;
      return {
        id: name,
        name,
        potentialMatches,
        mapping: { kind, attributes: [attribute], starts, detail: false, reason: "" },
      };
    });
    return { id, name: id, asOf: null, columns: { totalCount: nodes.length, nodes } };
  });
  const attributes = all
    .filter(({ column }) => column[1] === "NEW")
    .map(({ column: [, , name] }) => {
      const mappedColumns = all
        .filter(({ column }) => column[2] === name)
        .map(({ id, column }) => ({ datasetId: id, columnId: column[0], fills: true, conflictCount: 0 }));
      return { id: name, name, mappedColumns } as MappedAttributeFragment;
    });
  return modelOf(attributes, datasets, []);
}

const small = model({
  a: [
    ["Id", "NEW", "Id"],
    ["Name", "NEW", "Name"],
  ],
  b: [
    ["Ref", "SAME", "Id"],
    ["Note", "SKIP"],
    ["Title", "NEW", "Title", ["Name"]],
  ],
});
const offered = (name: string) =>
  small.attributes
    .filter((attribute) => attribute.name === name)
    .flatMap((attribute) => columnOptions(attribute, small.columns))
    .map(({ label, group }) => `${group}: ${label}`);

test("likely columns are offered first, then skipped ones", () => {
  expect(offered("Name")).toEqual([
    "Likely: Title",
    "Skipped: Note",
    "Other columns: Id",
    "Other columns: Ref",
  ]);
});

test("an earlier column is likely for the attribute of a later one that resembles it", () => {
  expect(offered("Title")[0]).toBe("Likely: Name");
});

test("a search finds an attribute by a column's name, within the chosen dataset", () => {
  const found = (dataset: string, search: string) =>
    narrowed(small.attributes, dataset, search).map(({ name }) => name);
  expect([found("", "ref"), found("a", "ref"), found("b", "")]).toEqual([["Id"], [], ["Id", "Title"]]);
});

test("only an attribute's last column empties it", () => {
  expect(small.columns.map((column) => filledOnlyBy(column, small.attributes).length)).toEqual([
    0, 1, 0, 0, 1,
  ]);
});

/** Datasets that all have the same columns. */
function alike(datasets: number, columns: number): Model {
  const columnsOf = (kind: MappingKind) =>
    Array.from({ length: columns }, (_, n): Given => [`c${n}`, kind, `c${n}`]);
  return model(
    Object.fromEntries(Array.from({ length: datasets }, (_, n) => [`d${n}`, columnsOf(n ? "SAME" : "NEW")])),
  );
}

test.each([
  [1, 25],
  [5, 8],
  [30, 25],
])("the cards of %i datasets of %i columns stay apart and inside the diagram", (count, columns) => {
  const { attributes, datasets } = alike(count, columns);
  const { sides, height, isFolded } = layOut(attributes, datasets, "");
  expect(isFolded).toBe(count === 30);
  expect(sides.flatMap(({ lines }) => lines)).toHaveLength(count * columns);
  for (const { cards } of sides) {
    const edges = [
      0,
      ...cards.flatMap(({ top, columns }) => [top, top + HEAD + columns.length * ROW]),
      height,
    ];
    expect(edges).toEqual(edges.toSorted((a, b) => a - b));
  }
});
