// A real server, with a mongod and a data folder of its own.

import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";

export const sample = (path: string): string => resolve(import.meta.dirname, "../../samples", path);

function binary(): string {
  const path = process.env["CONVERGE_BINARY"];
  if (!path) throw new Error("Set CONVERGE_BINARY to a converge binary that has the web app built in");
  return path;
}

export class Server {
  url = "";
  private readonly folder = mkdtempSync(join(tmpdir(), "converge-"));
  private process?: ChildProcess;

  constructor(private readonly environment: Record<string, string> = {}) {}

  /** Starts it, and on the same port if it ran before. */
  async start(): Promise<void> {
    const port = this.url ? new URL(this.url).port : "0";
    const server = spawn(binary(), ["serve", "--data", join(this.folder, "data"), "--port", port], {
      env: { ...process.env, CONVERGE_LOG: "error", ...this.environment },
      stdio: ["ignore", "pipe", "inherit"],
    });
    this.process = server;
    for await (const line of createInterface(server.stdout)) {
      this.url = line.slice(line.indexOf("http"));
      return;
    }
    throw new Error("The server did not start");
  }

  async stop(): Promise<void> {
    if (this.process?.kill()) await once(this.process, "exit");
    this.process = undefined;
  }

  async remove(): Promise<void> {
    await this.stop();
    rmSync(this.folder, { recursive: true, force: true });
  }

  /** Writes a file that is removed with the server, and gives its path. */
  file(name: string, content: string | Uint8Array): string {
    const path = join(this.folder, name);
    writeFileSync(path, content);
    return path;
  }

  /** Writes files by their paths into a folder that is removed with the server, and gives its path. */
  tree(name: string, files: Record<string, string>): string {
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(this.folder, name, path)), { recursive: true });
      this.file(join(name, path), content);
    }
    return join(this.folder, name);
  }

  /** Surveys a folder and, unless a flag says otherwise, adopts it. Gives the path of the survey's page. */
  survey(folder: string, ...flags: string[]): string {
    const said = execFileSync(binary(), ["load", folder, ...flags, "--server", this.url], {
      env: { ...process.env, ...this.environment },
      stdio: "pipe",
    });
    return /\/surveys\/\w+/.exec(said.toString())?.[0] ?? "";
  }

  /** Loads files or folders as proposed, with any flags among them, and gives the path of the entity's pages. */
  async load(name: string, ...paths: string[]): Promise<string> {
    execFileSync(binary(), ["load", ...paths, "--entity", name, "--server", this.url], {
      env: { ...process.env, ...this.environment },
      stdio: "pipe",
    });
    const found = await this.graphql<{ entity: { id: string } }>(
      "query ($name: String) { entity(name: $name) { id } }",
      { name },
    );
    return `/entities/${found.entity.id}`;
  }

  async graphql<Data>(query: string, variables: object = {}): Promise<Data> {
    const token = this.environment["CONVERGE_TOKEN"] ?? "";
    const response = await fetch(`${this.url}/graphql`, {
      method: "POST",
      headers: { "Content-Type": "application/json", Authorization: `Bearer ${token}` },
      body: JSON.stringify({ query, variables }),
    });
    const answer = (await response.json()) as { data: Data; errors?: unknown };
    if (answer.errors) throw new Error(JSON.stringify(answer.errors));
    return answer.data;
  }
}
