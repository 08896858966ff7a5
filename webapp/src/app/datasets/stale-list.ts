/** The drafts that one query has given so far. */
export interface Listing {
  readonly drafts: readonly { id: string }[];
  readonly isLoading: boolean;
}

/**
 * Whether a draft may exist that is not shown yet, as just after an upload. The shown ones are read again
 * and again during an analysis, so their loading counts only while one of those named is missing.
 */
export function isListStale(named: Listing, shown: Listing): boolean {
  const ids = new Set(shown.drafts.map(({ id }) => id));
  return named.isLoading || (shown.isLoading && named.drafts.some(({ id }) => !ids.has(id)));
}
