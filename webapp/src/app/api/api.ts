import { HttpClient, HttpErrorResponse, HttpEventType, type HttpResponse } from "@angular/common/http";
import { inject, Injectable } from "@angular/core";
import type { DocumentTypeDecoration } from "@graphql-typed-document-node/core";
import { filter, fromEvent, lastValueFrom, NEVER, takeUntil, tap } from "rxjs";
import { Connection } from "./connection";
import { type Answer, Failure, failureOf } from "./failure";

/** A query or mutation from generated.ts. */
export type Operation<Data, Variables> = DocumentTypeDecoration<Data, Variables> & { toString(): string };

export interface Transfer {
  signal?: AbortSignal;
  /** Told how much of an upload has been sent, from 0 to 1. */
  onProgress?: (fraction: number) => void;
}

/** The only code that talks to the server. Each method rejects with a Failure. */
@Injectable({ providedIn: "root" })
export class Api {
  private readonly http = inject(HttpClient);
  private readonly connection = inject(Connection);

  request<Data, Variables>(
    operation: Operation<Data, Variables>,
    variables: NoInfer<Variables>,
    transfer: Transfer = {},
  ): Promise<Data> {
    return this.post({ query: operation.toString(), variables }, transfer);
  }

  /** Runs a mutation whose variable `file` is a file, or whose variable `files` is several. */
  upload<Data, Variables extends { file: File } | { files: File | File[] }>(
    operation: Operation<Data, Variables>,
    variables: NoInfer<Variables>,
    transfer: Transfer = {},
  ): Promise<Data> {
    const form = new FormData();
    const query = operation.toString();
    const given: { file: File } | { files: File | File[] } = variables;
    const files = "file" in given ? [given.file] : [given.files].flat();
    const places = files.map((_, position) => [
      "file" in given ? "variables.file" : `variables.files.${position}`,
    ]);
    const blanks = "file" in given ? { file: null } : { files: files.map(() => null) };
    form.set("operations", JSON.stringify({ query, variables: { ...variables, ...blanks } }));
    form.set("map", JSON.stringify(Object.fromEntries(places.entries())));
    files.forEach((file, position) => form.set(String(position), file));
    return this.post(form, transfer);
  }

  /** Fetches a file. A plain link would carry no token, and show no error. */
  download(path: string, transfer: Transfer = {}): Promise<HttpResponse<Blob>> {
    return this.send("GET", path, null, transfer);
  }

  private async post<Data>(body: object, transfer: Transfer): Promise<Data> {
    const response = await this.send("POST", "/graphql", body, transfer);
    const answer = await parse<Data>(response.body);
    if (answer?.data && !answer.errors) return answer.data;
    throw this.observed(failureOf(answer, response.status));
  }

  private async send(
    method: string,
    path: string,
    body: object | null,
    { signal, onProgress }: Transfer,
  ): Promise<HttpResponse<Blob>> {
    const { token } = this.connection;
    const events = this.http.request(method, path, {
      body,
      headers: { "GraphQL-Preflight": "1", ...(token && { Authorization: `Bearer ${token}` }) },
      observe: "events",
      responseType: "blob",
      reportProgress: onProgress !== undefined,
    });
    const response = events.pipe(
      tap((event) => {
        if (event.type === HttpEventType.UploadProgress && event.total) {
          onProgress?.(event.loaded / event.total);
        }
      }),
      filter((event) => event.type === HttpEventType.Response),
      takeUntil(signal ? fromEvent(signal, "abort") : NEVER),
    );
    try {
      signal?.throwIfAborted();
      return await lastValueFrom(response);
    } catch (error) {
      if (signal?.aborted) throw new Failure("CANCELLED", "It was cancelled");
      if (!(error instanceof HttpErrorResponse)) throw Failure.from(error);
      throw this.observed(failureOf(await parse(error.error), error.status));
    }
  }

  private observed(failure: Failure): Failure {
    this.connection.observe(failure);
    return failure;
  }
}

async function parse<Data>(body: unknown): Promise<Answer<Data> | null> {
  try {
    return body instanceof Blob ? (JSON.parse(await body.text()) as Answer<Data>) : null;
  } catch {
    return null;
  }
}
