import { expect, test } from "vitest";
import { inPageWords } from "./page-words";
import { matches, names, type Part } from "./text";

const shown = (parts: Part[]) => parts.map((part) => (part.isMarked ? `[${part.text}]` : part.text)).join("");

test("a search is marked wherever it occurs, in the value's own case", () => {
  expect(shown(matches("Ölfund ölFUND", "ölf"))).toBe("[Ölf]und [ölF]UND");
});

test("a search is text, not a pattern", () => {
  expect(shown(matches("1.5 (125) a-b\\", "(125"))).toBe("1.5 [(125]) a-b\\");
  expect(shown(matches("1.5 125", "1.5"))).toBe("[1.5] 125");
  expect(shown(matches("a-b\\", "-b\\"))).toBe("a[-b\\]");
});

test("names lose their backticks, and a lone backtick stays", () => {
  expect(shown(names("`Qty` is `Quantity`, it`s"))).toBe("[Qty] is [Quantity], it`s");
});

test("a field of the API is named as its control, but a file's name is left alone", () => {
  expect(inPageWords("reading.sheet.csv: set reading.delimiter or reading.header: false")).toBe(
    "reading.sheet.csv: set “Delimiter” or “First row: Is data”",
  );
});
