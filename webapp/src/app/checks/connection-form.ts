// A connection as its form holds it, and as the API takes it.

import type { EndpointInput, ListedConnectionFragment, System, Tls } from "../api/generated";

export interface ConnectionForm {
  name: string;
  system: System;
  host: string;
  port: string;
  database: string;
  user: string;
  password: string;
  dropsPassword: boolean;
  tls: Tls | "";
  caCertificate: string;
  authDatabase: string;
  noSasl: boolean;
  path: string;
}

export const USUAL_PORTS: Partial<Record<System, number>> = {
  POSTGRESQL: 5432,
  MYSQL: 3306,
  MONGODB: 27017,
  HIVE: 10000,
};

export const hasPath = (system: System): boolean => system === "SQLITE" || system === "FILES";

export const takesCertificate = ({ system, tls }: ConnectionForm): boolean =>
  system !== "HIVE" && (tls === "" || tls === "VERIFY");

export function connectionForm(saved?: ListedConnectionFragment): ConnectionForm {
  const endpoint = saved?.endpoint;
  return {
    name: saved?.name ?? "",
    system: endpoint?.system ?? "POSTGRESQL",
    host: endpoint?.host ?? "",
    port: String(endpoint?.port ?? ""),
    database: endpoint?.database ?? "",
    user: endpoint?.user ?? "",
    password: "",
    dropsPassword: false,
    tls: endpoint?.tls ?? "",
    caCertificate: endpoint?.caCertificate ?? "",
    authDatabase: endpoint?.authDatabase ?? "",
    noSasl: endpoint?.noSasl ?? false,
    path: endpoint?.path ?? "",
  };
}

/** Only what its system has. The server keeps a password that is left out, and removes an empty one. */
export function endpointInput(form: ConnectionForm): EndpointInput {
  const { system } = form;
  if (system === "CONVERGE") return { system, password: "" };
  if (hasPath(system)) return { system, path: form.path.trim(), password: "" };
  return {
    system,
    host: form.host.trim(),
    port: form.port ? Number(form.port) : undefined,
    database: form.database.trim() || undefined,
    user: form.user.trim() || undefined,
    password: form.dropsPassword ? "" : form.password || undefined,
    tls: system === "HIVE" ? "OFF" : form.tls || undefined,
    caCertificate: takesCertificate(form) && form.caCertificate.trim() ? form.caCertificate : undefined,
    authDatabase: (system === "MONGODB" && form.authDatabase.trim()) || undefined,
    noSasl: system === "HIVE" ? form.noSasl : undefined,
  };
}
