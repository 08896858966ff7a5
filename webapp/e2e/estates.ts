// A small estate whose findings are known, as a folder or a zip.

import { crc32 } from "node:zlib";
import { HOSTILE } from "./steps";

export type Files = Record<string, string>;

const code = (prefix: string, number: number): string =>
  `${prefix}${(number * 7_919_311 + 104_729) % 90_000_000}`;
const range = (from: number, to: number): number[] =>
  Array.from({ length: to - from }, (_, step) => from + step);

export const trade = (number: number): string => code("TRD", number + 2);
export const product = (number: number): string => code("XS", number + 500);

const TRADE_COLUMNS = {
  TradeId: trade,
  ProductCode: (row: number) => product(row % 20),
  Amount: (row: number) => `${(row * 7127 + 311) % 99_991}.25`,
  Price: (row: number) => `${(row * 613 + 17) % 997}.5`,
  Margin: (row: number) => `${(row * 3571 + 5) % 7919}.75`,
  [HOSTILE]: (row: number) => `note ${(row * 31) % 89} of ${(row * 17) % 83}`,
};

export function trades(from: number, to: number, ...columns: (keyof typeof TRADE_COLUMNS)[]): string {
  const rows = range(from, to).map((row) => columns.map((column) => TRADE_COLUMNS[column](row)).join(","));
  return [columns.join(","), ...rows, ""].join("\n");
}

const lines = (header: string, count: number, row: (number: number) => string): string =>
  [header, ...range(0, count).map(row), ""].join("\n");

/** `extract` is a slice of `booked`, `margins` adds one column to it, and `audit` has one amount that differs. */
export const ESTATE: Files = {
  "trades/booked.csv": trades(0, 120, "TradeId", "ProductCode", "Amount", "Price", HOSTILE),
  "trades/desk/extract.csv": trades(10, 60, "TradeId", "Amount", "Price"),
  "trades/margins.csv": trades(0, 80, "TradeId", "Amount", "Margin"),
  "trades/audit.csv": trades(70, 120, "TradeId", "ProductCode", "Amount").replace(/\d+\.25/, "1.25"),
  "products.csv": lines("ProductCode,Title", 20, (row) => `${product(row)},Bond ${code("no. ", row)}`),
  "settlements.csv": lines(
    "SettlementNo,TradeId,Fee",
    150,
    (row) => `${code("STL", row + 900)},${trade(row % 30)},${(row * 37) % 101}.1`,
  ),
  "broken.xlsx": "PK\u0003\u0004 and no more",
  "notes.md": "Not a table",
  ".hidden.csv": "a,b\n1,2\n",
};

/** A zip whose files are stored as they are. */
export function zipOf(files: Files): Buffer {
  const numbers = (...fields: [bytes: number, value: number][]): Buffer =>
    Buffer.concat(
      fields.map(([bytes, value]) => {
        const field = Buffer.alloc(bytes);
        field.writeUIntLE(value, 0, bytes);
        return field;
      }),
    );
  let [entries, directory] = [Buffer.alloc(0), Buffer.alloc(0)];
  for (const [path, content] of Object.entries(files)) {
    const [name, data] = [Buffer.from(path), Buffer.from(content)];
    const facts = numbers(
      [2, 20],
      [6, 0],
      [2, 33],
      [4, crc32(data)],
      [4, data.length],
      [4, data.length],
      [2, name.length],
      [2, 0],
    );
    const place = numbers([6, 0], [4, 0], [4, entries.length]);
    directory = Buffer.concat([directory, numbers([4, 0x02014b50], [2, 20]), facts, place, name]);
    entries = Buffer.concat([entries, numbers([4, 0x04034b50]), facts, name, data]);
  }
  const count = Object.keys(files).length;
  const end = numbers(
    [4, 0x06054b50],
    [4, 0],
    [2, count],
    [2, count],
    [4, directory.length],
    [4, entries.length],
    [2, 0],
  );
  return Buffer.concat([entries, directory, end]);
}
