/** The API's fields, as the server's sentences name them, and the controls that set them. */
const CONTROLS: Record<string, string> = {
  "reading.setAsideBadRows": "“Set broken rows aside”",
  "reading.delimiter": "“Delimiter”",
  "reading.quote": "“Quotes”",
  "reading.escape": "“A quote inside quotes”",
  "reading.encoding": "“Encoding”",
  "reading.skipLines": "“Lines above the table”",
  "reading.sheet": "“Sheet”",
  "reading.header: false": "“First row: Is data”",
  "reading.header: true": "“First row: Names the columns”",
  "reading.trailer: false": "“Last line: Is data”",
  "reading.trailer: true": "“Last line: Is a trailer”",
  "the column's dateOrder": "the column's date order",
  "the column's decimalMark": "the column's decimal mark",
  "that with allowLoss": "the loss to go on",
  "key: LEFT=RIGHT": "“Options”",
};

/** A sentence that tells a program which field to set, reworded to tell a person which control to use. */
export const inPageWords = (sentence: string): string =>
  Object.entries(CONTROLS).reduce(
    (text, [field, control]) => text.replaceAll(` ${field}`, ` ${control}`),
    sentence,
  );
