// Splits text into plain and marked parts, so that a template can mark it up without writing HTML.

export interface Part {
  readonly text: string;
  readonly isMarked: boolean;
}

/** Marks what a pattern's one group captures. */
const split = (text: string, pattern: RegExp): Part[] =>
  text
    .split(pattern)
    .map((text, position) => ({ text, isMarked: position % 2 === 1 }))
    .filter((part) => part.text !== "");

/** Marks the names that the server's sentences put in backticks. */
export const names = (sentence: string): Part[] => split(sentence, /`([^`]+)`/);

/** Marks every place that a search finds, in any case. */
export function matches(text: string, search: string): Part[] {
  if (search === "") return [{ text, isMarked: false }];
  return split(text, new RegExp(`(${search.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")})`, "iu"));
}

export const contains = (text: string, search: string): boolean =>
  text.toLowerCase().includes(search.trim().toLowerCase());
