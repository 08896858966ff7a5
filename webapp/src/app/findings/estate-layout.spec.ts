import { expect, test } from "vitest";
import { CARD_HEIGHT, familiesOf, layOutFamily } from "./estate-layout";

const entities = (names: string) => Array.from(names, (name) => ({ name }));
const links = (pairs: string) => pairs.split(" ").map(([from = "", to = ""]) => ({ from, to }));

test("relationships run from left to right, once for each pair that is in the diagram", () => {
  const { cards, lines } = layOutFamily(entities("pst"), links("st tp sp sp sz tt"));
  expect(cards.toSorted((a, b) => a.left - b.left).map(({ entity }) => entity.name)).toEqual(["s", "t", "p"]);
  expect(lines).toHaveLength(3);
});

test("cards stay within the diagram and clear of each other, also where entities refer in a circle", () => {
  const { cards, cardWidth, height } = layOutFamily(entities("abcdefg"), links("ab ba cb db eg fg ag cg gd"));
  expect(cards).toHaveLength(7);
  for (const card of cards) {
    expect(card.top).toBeGreaterThanOrEqual(0);
    expect(card.top + CARD_HEIGHT).toBeLessThanOrEqual(height);
    expect(card.left + cardWidth).toBeLessThan(100.001);
    expect(
      cards.filter(({ left, top }) => left === card.left && Math.abs(top - card.top) < CARD_HEIGHT),
    ).toEqual([card]);
  }
});

test("two entities that refer to each other both have an arrow", () => {
  expect(layOutFamily(entities("ab"), links("ab ba")).cards).toMatchObject([
    { entity: { name: "b" }, fromLeft: false, fromRight: true },
    { entity: { name: "a" }, fromLeft: true, fromRight: false },
  ]);
});

test("a family is tied by the relationships among the entities given", () => {
  expect(familiesOf(entities("abcde"), links("ea ce bz dz"))).toEqual(["ace", "b", "d"].map(entities));
});
