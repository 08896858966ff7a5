import { computed, inject, linkedSignal, resource, type Signal } from "@angular/core";
import { Api, type Operation } from "./api";
import { Connection } from "./connection";
import { Failure } from "./failure";

/** A query's answer, as signals. */
export interface Query<Data = unknown> {
  /** The latest answer. It stays while the next one loads, so that a page does not flicker. */
  readonly value: Signal<Data | undefined>;
  readonly error: Signal<Failure | undefined>;
  readonly isLoading: Signal<boolean>;
  readonly text: string;
  readonly variables: Signal<unknown>;
  reload(): void;
}

/**
 * Runs a query, and again whenever its variables change, a job ends or the connection returns.
 * It waits while `variables` gives undefined. Call it where `inject` may be called.
 */
export function query<Data, Variables>(
  operation: Operation<Data, Variables>,
  variables: () => NoInfer<Variables> | undefined,
): Query<Data> {
  const api = inject(Api);
  const connection = inject(Connection);
  const asked = computed(variables, { equal: (a, b) => JSON.stringify(a) === JSON.stringify(b) });
  const answer = resource({
    params: () => {
      const variables = asked();
      return variables && { variables, revision: connection.revision() };
    },
    loader: ({ params, abortSignal }) => api.request(operation, params.variables, { signal: abortSignal }),
  });
  const value = linkedSignal({
    source: () => ({ data: answer.hasValue() ? answer.value() : undefined, isIdle: !asked() }),
    computation: ({ data, isIdle }, previous): Data | undefined =>
      data ?? (isIdle ? undefined : previous?.value),
  });
  return {
    value,
    error: computed(() => {
      const error = answer.error();
      return error && Failure.from(error);
    }),
    isLoading: answer.isLoading,
    text: operation.toString(),
    variables: asked,
    reload: () => answer.reload(),
  };
}
