import { expect, test } from "vitest";
import { CARD_HEIGHT, layOutEstate, relatedTogether } from "./estate-layout";

const entities = (names: string) => Array.from(names, (name) => ({ name }));
const links = (pairs: string) => pairs.split(" ").map(([from = "", to = ""]) => ({ from, to }));

test("relationships run from left to right, once for each pair that is on the page", () => {
  const { related, lines, apart } = layOutEstate(entities("pstx"), links("st tp sp sp xz xx"));
  expect(related.map(({ entity, left }) => [entity.name, left])).toEqual([
    ["s", 0],
    ["t", 37],
    ["p", 74],
  ]);
  expect(lines).toHaveLength(3);
  expect(apart).toEqual([{ name: "x" }]);
});

test("cards stay within the diagram and clear of each other, also where entities refer to each other", () => {
  const { related, lines, height } = layOutEstate(entities("abcdefg"), links("ab ba cb db eg fg ag cg"));
  expect(related).toHaveLength(7);
  for (const card of related) {
    expect(card.top).toBeGreaterThanOrEqual(0);
    expect(card.top + CARD_HEIGHT).toBeLessThanOrEqual(height);
    expect(
      related.filter(({ left, top }) => left === card.left && Math.abs(top - card.top) < CARD_HEIGHT),
    ).toEqual([card]);
  }
  expect(lines.map(({ path }) => path).join()).not.toContain("NaN");
});

test("related entities are brought together, and otherwise keep their order", () => {
  expect(relatedTogether(entities("abcde"), links("ea ce"))).toEqual(entities("acebd"));
});
