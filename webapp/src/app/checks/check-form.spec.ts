import { expect, test } from "vitest";
import {
  type CheckForm,
  checkForm,
  checkInput,
  newItem,
  scheduleInput,
  splitNames,
  withTables,
} from "./check-form";
import { connectionForm, endpointInput } from "./connection-form";

const sent = (input: unknown): unknown => JSON.parse(JSON.stringify(input));

test("names are split at commas and line breaks, but not within quotes", () => {
  expect(splitNames(' trades, risk.legs\r\n"a, b".c,, Order Lines ')).toEqual([
    "trades",
    "risk.legs",
    '"a, b".c',
    "Order Lines",
  ]);
});

test("a table is added only once", () => {
  expect(withTables([newItem("a")], ["b", "a", "b"]).map(({ source }) => source)).toEqual(["a", "b"]);
});

test("a check is sent only what its kind has", () => {
  const item = {
    ...newItem("trades"),
    columns: 'id, "a, ""b"""',
    metrics: [{ name: "fee", threshold: "1%" }],
  };
  const sides = { source: { connection: "1" }, target: { connection: "2" } };
  const form: CheckForm = { ...checkForm(), ...sides, kind: "SAMPLE", tables: [item], sampleRows: "0" };
  expect(checkInput(form)).toMatchObject({
    sampleRows: 0,
    items: [{ key: ["id", 'a, "b"'], dimensions: [], metrics: [{ name: "fee", threshold: "1%" }] }],
  });
  expect(checkInput({ ...form, kind: "COUNT" })).toMatchObject({
    sampleRows: undefined,
    items: [{ key: [], dimensions: [], metrics: [] }],
  });
  expect(checkInput({ ...form, tables: [] })).toBe("Add at least one table.");
});

test("only a multifold check has a schedule for its target", () => {
  const form = { isOn: true, cron: "0 6 * * *", targetCron: "0 9 * * *", zone: "" };
  expect(sent(scheduleInput(form, false))).toEqual({ cron: "0 6 * * *", zone: "UTC" });
  expect(scheduleInput(form, true)?.targetCron).toBe("0 9 * * *");
  expect(scheduleInput({ ...form, isOn: false }, true)).toBeUndefined();
});

test("an empty password is left out, so that the saved one stays, unless it is to be removed", () => {
  const form = { ...connectionForm(), host: "db", user: "reader", path: "left over" };
  expect(sent(endpointInput(form))).toEqual({ system: "POSTGRESQL", host: "db", user: "reader" });
  expect(endpointInput({ ...form, password: " spaces " }).password).toBe(" spaces ");
  expect(endpointInput({ ...form, dropsPassword: true }).password).toBe("");
});
