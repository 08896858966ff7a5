// Guesses which dataset a file is the next export of. It only orders the answers to a question.

const MONTHS = "january february march april may june july august september october november december";
/** Words that differ from one export of a feed to the next. */
const PASSING = new Set([
  ...MONTHS.split(" ").flatMap((month) => [month, month.slice(0, 3)]),
  ..."sept batch copy final latest new next old updated version v q month".split(" "),
]);
/** The share of a dataset's columns that its next export is expected to name, as `converge load` has it. */
const LEAST_SHARED = 0.3;

const stem = (fileName: string): string =>
  fileName.replace(/(\.(csv|tsv|psv|txt|dat|xls[xmb]?|ods|parquet|gz|zip))+$/i, "");

function lastingWords(fileName: string): string {
  const spaced = stem(fileName).replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2");
  const words = spaced.toLowerCase().match(/\p{L}+/gu) ?? [];
  return words.filter((word) => !PASSING.has(word)).join(" ");
}

/** The datasets whose names differ from the file's only in dates, numbers and such words as `final`, best first. */
export function namesakes<Dataset extends { name: string; fileName: string }>(
  fileName: string,
  datasets: readonly Dataset[],
): Dataset[] {
  const names = (dataset: Dataset): string[] => [dataset.name, dataset.fileName];
  const isSame = (dataset: Dataset): boolean =>
    names(dataset).some((name) => stem(name).toLowerCase() === stem(fileName).toLowerCase());
  return datasets
    .filter((dataset) => names(dataset).some((name) => lastingWords(name) === lastingWords(fileName)))
    .reverse()
    .sort((a, b) => Number(isSame(b)) - Number(isSame(a)));
}

/** Whether a text file's start names too few of a dataset's columns. A workbook, or no header, gives no sign. */
export function lacksColumns(start: string, columnIds: readonly string[]): boolean {
  const named = columnIds.filter((id) => !/^#\d+$/.test(id));
  const text = start.toLowerCase();
  const shared = named.filter((id) => text.includes(id.toLowerCase()));
  return !start.includes("\0") && shared.length < LEAST_SHARED * named.length;
}
