// A check as its editor holds it, and as the API takes it.

import type {
  CheckInput,
  CheckItemInput,
  CheckKind,
  EndpointInput,
  ScheduleInput,
  WholeCheckFragment,
} from "../api/generated";

export interface MetricForm {
  name: string;
  threshold: string;
}

export interface ItemForm {
  name: string;
  source: string;
  target: string;
  threshold: string;
  /** A query's dimensions or a table's key, with commas between. */
  columns: string;
  metrics: MetricForm[];
}

export interface SubscriberForm {
  isWebhook: boolean;
  address: string;
  onlyProblems: boolean;
}

export interface ScheduleForm {
  isOn: boolean;
  cron: string;
  targetCron: string;
  zone: string;
}

export interface CheckForm {
  name: string;
  kind: CheckKind;
  source: EndpointInput | undefined;
  target: EndpointInput | undefined;
  /** The two lists are kept apart, so that a look at another kind loses neither. */
  tables: ItemForm[];
  queries: ItemForm[];
  threshold: string;
  sampleRows: string;
  ignoreSpelling: boolean;
  multifold: boolean;
  timeoutSeconds: string;
  slaSeconds: string;
  subscribers: SubscriberForm[];
  schedule: ScheduleForm;
}

export const newItem = (source = ""): ItemForm => ({
  name: "",
  source,
  target: "",
  threshold: "",
  columns: "",
  metrics: [],
});

/** The list with one of its entries changed. */
export const changed = <Entry>(list: Entry[], position: number, changes: Partial<Entry>): Entry[] =>
  list.map((entry, own) => (own === position ? { ...entry, ...changes } : entry));

/** Splits at commas and line breaks, unless they are within double quotes. The quotes stay. */
export const splitNames = (text: string): string[] =>
  (text.match(/(?:"[^"\n]*"|[^,\n])+/g) ?? []).map((name) => name.trim()).filter(Boolean);

const columnsOf = (text: string): string[] =>
  splitNames(text).map((name) => (/^".*"$/.test(name) ? name.slice(1, -1).replaceAll('""', '"') : name));

const columnsText = (names: string[]): string =>
  names.map((name) => (/[,"]|^\s|\s$/.test(name) ? `"${name.replaceAll('"', '""')}"` : name)).join(", ");

/** Adds those of the tables that it does not have. */
export function withTables(items: ItemForm[], names: string[]): ItemForm[] {
  const known = new Set(items.map(({ source }) => source));
  return [...items, ...[...new Set(names)].filter((name) => !known.has(name)).map((name) => newItem(name))];
}

export function checkForm(saved?: WholeCheckFragment): CheckForm {
  const own = saved?.definition;
  const items = (own?.items ?? []).map((item) => ({
    name: item.name ?? "",
    source: item.source,
    target: item.target ?? "",
    threshold: item.threshold ?? "",
    columns: columnsText([...item.dimensions, ...item.key]),
    metrics: item.metrics.map(({ name, threshold }) => ({ name, threshold: threshold ?? "" })),
  }));
  return {
    name: own?.name ?? "",
    kind: own?.kind ?? "COUNT",
    source: own?.source,
    target: own?.target,
    tables: own?.kind === "CUSTOM" ? [] : items,
    queries: own?.kind === "CUSTOM" ? items : [newItem()],
    threshold: own?.threshold ?? "",
    sampleRows: String(own?.sampleRows ?? ""),
    ignoreSpelling: own?.ignoreSpelling ?? false,
    multifold: own?.multifold ?? false,
    timeoutSeconds: String(own?.timeoutSeconds ?? ""),
    slaSeconds: String(own?.slaSeconds ?? ""),
    subscribers: (own?.subscribers ?? []).map(({ email, webhook, onlyProblems }) => ({
      isWebhook: email === null,
      address: email ?? webhook ?? "",
      onlyProblems,
    })),
    schedule: {
      isOn: Boolean(saved?.schedule),
      cron: saved?.schedule?.cron ?? "0 6 * * MON-FRI",
      targetCron: saved?.schedule?.targetCron ?? "",
      zone: saved?.schedule?.zone ?? Intl.DateTimeFormat().resolvedOptions().timeZone,
    },
  };
}

const given = (text: string): string | undefined => text.trim() || undefined;
const amount = (text: string): number | undefined => (text.trim() ? Number(text) : undefined);

function itemInput(item: ItemForm, kind: CheckKind): CheckItemInput {
  const metrics = kind === "CUSTOM" || kind === "SAMPLE" ? item.metrics : [];
  return {
    name: given(item.name),
    source: item.source.trim(),
    target: given(item.target),
    threshold: given(item.threshold),
    dimensions: kind === "CUSTOM" ? columnsOf(item.columns) : [],
    key: kind === "SAMPLE" ? columnsOf(item.columns) : [],
    metrics: metrics
      .filter(({ name }) => given(name))
      .map(({ name, threshold }) => ({ name: name.trim(), threshold: given(threshold) })),
  };
}

/** Only what its kind has. If something is missing, a sentence that says what. */
export function checkInput(form: CheckForm): CheckInput | string {
  const { kind, source, target, ignoreSpelling, multifold } = form;
  const items = kind === "CUSTOM" ? form.queries : form.tables;
  if (!source || !target) return "Choose the source and the target.";
  if (items.length === 0) return `Add at least one ${kind === "CUSTOM" ? "pair of queries" : "table"}.`;
  return {
    name: form.name.trim(),
    kind,
    source,
    target,
    items: items.map((item) => itemInput(item, kind)),
    threshold: given(form.threshold),
    sampleRows: kind === "SAMPLE" ? amount(form.sampleRows) : undefined,
    ignoreSpelling,
    multifold,
    timeoutSeconds: amount(form.timeoutSeconds),
    slaSeconds: amount(form.slaSeconds),
    subscribers: form.subscribers.map(({ isWebhook, address, onlyProblems }) => ({
      [isWebhook ? "webhook" : "email"]: address.trim(),
      onlyProblems,
    })),
  };
}

export function scheduleInput(form: ScheduleForm, isMultifold: boolean): ScheduleInput | undefined {
  if (!form.isOn) return undefined;
  const targetCron = isMultifold ? given(form.targetCron) : undefined;
  return { cron: form.cron.trim(), targetCron, zone: given(form.zone) ?? "UTC" };
}
