import { expect, test } from "vitest";
import { batchesOf, estateOf, type PathedFile } from "./estate";

const at = (path: string, size = 1): PathedFile => ({ path, file: { size } as File });
const described = (...paths: string[]) => {
  const { name, files, zip } = estateOf(paths.map((path) => at(path)));
  return [name, files.map(({ path }) => path), zip !== undefined];
};

test("paths are taken from within the one folder, without what is hidden", () => {
  expect(described(".feeds/a.csv", ".feeds/risk/b.csv", ".feeds/.git/c", ".feeds/~$d.xlsx")).toEqual([
    ".feeds",
    ["a.csv", "risk/b.csv"],
    false,
  ]);
});

test("several folders keep their names, and only a zip by itself is unpacked", () => {
  expect(described("a/x.csv", "b/x.csv")).toEqual(["", ["a/x.csv", "b/x.csv"], false]);
  expect(described("March.ZIP")).toEqual(["March", ["March.ZIP"], true]);
  expect(described("feeds/a.zip")).toEqual(["feeds", ["a.zip"], false]);
});

test("a request has a limited number of files and bytes, but any one file", () => {
  const many = Array.from({ length: 450 }, (_, number) => at(`${number}.csv`));
  expect(batchesOf(many).map(({ length }) => length)).toEqual([200, 200, 50]);
  expect(batchesOf([at("a"), at("b", 1e9), at("c"), at("d")]).map(({ length }) => length)).toEqual([1, 1, 2]);
});
