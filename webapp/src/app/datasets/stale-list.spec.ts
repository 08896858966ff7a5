import { expect, test } from "vitest";
import { isListStale, type Listing } from "./stale-list";

const loaded = (...ids: string[]): Listing => ({ drafts: ids.map((id) => ({ id })), isLoading: false });
const loading = (...ids: string[]): Listing => ({ ...loaded(...ids), isLoading: true });

test("after an upload the list is stale until both answers have the new draft, in either order", () => {
  expect(isListStale(loading("a", "b"), loading("a", "b"))).toBe(true);
  expect(isListStale(loaded("a", "b", "c"), loading("a", "b"))).toBe(true);
  expect(isListStale(loading("a", "b"), loaded("a", "b", "c"))).toBe(true);
  expect(isListStale(loaded("a", "b", "c"), loaded("a", "b", "c"))).toBe(false);
});

test("following an analysis does not make the list stale", () => {
  expect(isListStale(loaded("b", "a"), loading("a", "b"))).toBe(false);
});

test("a draft that someone else discarded between the two answers does not keep it stale", () => {
  expect(isListStale(loaded("a", "b", "c"), loaded("a", "b"))).toBe(false);
});
