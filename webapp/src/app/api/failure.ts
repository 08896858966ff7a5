import type { ErrorCode } from "./generated";

/** Why a request or job failed, in words for a person. */
export class Failure extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
  ) {
    super(message);
  }

  static from(error: unknown): Failure {
    if (error instanceof Failure) return error;
    return new Failure("INTERNAL", error instanceof Error ? error.message : String(error));
  }
}

/** What the server sends for a query, and for a request that it refuses. */
export interface Answer<Data> {
  data?: Data;
  errors?: { message: string; extensions?: { code?: ErrorCode } }[];
}

/** The failure that an answer reports. Status 0 is no answer, and 502 to 504 are a proxy's word for that. */
export function failureOf(answer: Answer<unknown> | null, status: number): Failure {
  const error = answer?.errors?.[0];
  if (error) return new Failure(error.extensions?.code ?? "BAD_REQUEST", error.message);
  if ([0, 502, 503, 504].includes(status)) return new Failure("UNAVAILABLE", "The server cannot be reached");
  if (status === 413) return new Failure("LIMIT_EXCEEDED", "The request is larger than the server accepts");
  return new Failure("INTERNAL", `The server gave an answer that cannot be read, with the status ${status}`);
}
