// How numbers and times are written. The server's sentences use the same forms.

const WHOLE = new Intl.NumberFormat("en");
const MOMENT = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

export const number = (value: number): string => WHOLE.format(value);

/** "1 row", "1,204 rows". */
export const count = (value: number, noun: string, plural = `${noun}s`): string =>
  `${number(value)} ${value === 1 ? noun : plural}`;

/** A share to one decimal place. Only all is 100%, and only none is 0%. */
export function percent(part: number, whole: number): string {
  if (part === 0 || whole === 0) return "0%";
  if (part === whole) return "100%";
  const share = (part / whole) * 100;
  return share < 0.05 ? "<0.1%" : `${Math.min(Number(share.toFixed(1)), 99.9)}%`;
}

export function bytes(size: number): string {
  const power = Math.min(Math.floor(Math.log10(Math.max(size / 0.9995, 1)) / 3), 4);
  const unit = ["B", "kB", "MB", "GB", "TB"][power] ?? "";
  return `${Number((size / 1000 ** power).toPrecision(3))} ${unit}`;
}

/** "2 Jan 2027, 09:15", in the reader's time zone. */
export const moment = (iso: string): string => MOMENT.format(new Date(iso));
