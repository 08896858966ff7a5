// What the pages call checks, runs and systems.

import type { CheckKind, EndpointInput, RunState, System } from "../api/generated";
import { number } from "../ui/format";

export const KINDS: Record<CheckKind, { name: string; does: string; threshold: string }> = {
  COUNT: {
    name: "Count",
    does: "Compares how many rows each table has.",
    threshold: "How far a table's counts may differ: rows, or a share such as 0.1%.",
  },
  SCHEMA: {
    name: "Schema",
    does: "Finds missing columns and types that do not fit.",
    threshold: "How many of a table's columns may disagree: a number, or a share such as 5%.",
  },
  CUSTOM: {
    name: "Custom",
    does: "Compares your own queries' metrics, group by group.",
    threshold: "How far a metric may differ: an amount such as 0.01, or a share such as 0.1%.",
  },
  SAMPLE: {
    name: "Sample",
    does: "Compares the rows with the same keys, cell by cell.",
    threshold: "How many of a table's rows may disagree: a number, or a share such as 0.1%.",
  },
};

export const STATES: Record<RunState, { name: string; tone: string }> = {
  QUEUED: { name: "Queued", tone: "accent" },
  RUNNING: { name: "Running", tone: "accent" },
  WAITING: { name: "Waiting", tone: "accent" },
  PASSED: { name: "Passed", tone: "good" },
  FAILED: { name: "Failed", tone: "bad" },
  ERROR: { name: "Error", tone: "bad" },
  CANCELLED: { name: "Cancelled", tone: "" },
};

export const UNDER_WAY: RunState[] = ["QUEUED", "RUNNING", "WAITING"];
export const ENDED: RunState[] = ["PASSED", "FAILED", "ERROR", "CANCELLED"];

export const isWorking = (state: RunState | undefined): boolean => state === "QUEUED" || state === "RUNNING";

export const SYSTEMS: Record<System, string> = {
  POSTGRESQL: "PostgreSQL",
  MYSQL: "MySQL or MariaDB",
  MONGODB: "MongoDB",
  HIVE: "Hive",
  SQLITE: "SQLite",
  FILES: "Files",
  CONVERGE: "Converge's own data",
};

export const keysOf = <Key extends string>(record: Record<Key, unknown>): Key[] =>
  Object.keys(record) as Key[];

/** Such as "reader@db.example.com:5432/bank", or a path. */
export function whereOf({ path, user, host, port, database }: EndpointInput): string {
  return path ?? [user && `${user}@`, host, port && `:${port}`, database && `/${database}`].join("");
}

/** A saved connection's name, or else the system and where it is. */
export function endpointName(
  endpoint: EndpointInput,
  saved: readonly { id: string; name: string }[] | undefined,
): string {
  if (endpoint.system) return `${SYSTEMS[endpoint.system]} ${whereOf(endpoint)}`.trim();
  return saved ? (saved.find(({ id }) => id === endpoint.connection)?.name ?? "A deleted connection") : "…";
}

/** "40 ms", "2.5 s", "3 min 5 s", "2 h 10 min". */
export function duration(seconds: number): string {
  if (seconds < 0.9995) return `${Math.round(Math.max(seconds, 0) * 1000)} ms`;
  if (seconds < 59.95) return `${Number(seconds.toFixed(1))} s`;
  const whole = Math.round(seconds);
  const [minutes, hours] = [Math.floor(whole / 60) % 60, Math.floor(whole / 3600)];
  const parts = [
    hours && `${number(hours)} h`,
    minutes && `${minutes} min`,
    !hours && whole % 60 && `${whole % 60} s`,
  ];
  return parts.filter(Boolean).join(" ");
}

interface Standing {
  state: RunState;
  summary: string | null;
  running: { totalCount: number };
}

/** What a run came to or, until it has a report, where it stands. */
export function standing({ state, summary, running: { totalCount } }: Standing): string {
  if (summary) return summary;
  if (state === "QUEUED") return "No server has taken it up yet";
  if (state === "WAITING") return "The source is captured. The target comes next.";
  if (state !== "RUNNING") return "It was stopped, and has no report";
  if (totalCount === 0) return "Working";
  return totalCount === 1 ? "1 query is still running" : `${number(totalCount)} queries are still running`;
}

/** How long a run took, or has taken so far. */
export const timeTaken = (run: { calledAt: string; finishedAt: string | null }): string =>
  duration(((run.finishedAt ? Date.parse(run.finishedAt) : Date.now()) - Date.parse(run.calledAt)) / 1000);
