//! Sizes past which a request is refused. `docs/api.md` states them.

/// Of a request's JSON. A batch of 10,000 long keys fits.
pub const REQUEST_BYTES: usize = 4_000_000;
/// Of a GraphQL or SQL query's text.
pub const QUERY_BYTES: usize = 100_000;
/// Introspection needs 13.
pub const QUERY_DEPTH: usize = 20;
/// Fields in a query, with its fragments written out.
pub const QUERY_FIELDS: usize = 5_000;
/// Roughly the number of values that a query can ask for.
pub const QUERY_COST: usize = 5_000_000;
/// The cost of a field that may take a pass over a table, and of one that may take seconds.
pub const PASS_COST: usize = 10_000;
pub const PLAN_COST: usize = 500_000;
/// Items in a page, keys in a batch, and values in a filter.
pub const PAGE: usize = 10_000;
pub const DEFAULT_PAGE: u32 = 100;
/// Filters in one query, and sorts.
pub const CLAUSES: usize = 50;
pub const FILES_PER_REQUEST: usize = 500;
pub const NAME_CHARS: usize = 200;
/// Of a file among those of a survey.
pub const PATH_CHARS: usize = 1_000;
pub const DESCRIPTION_CHARS: usize = 10_000;
/// Overrides, merges and splits of one master. They are part of its manifest.
pub const RECORD_EDITS: usize = 20_000;
/// Pairs made or undone by hand in one reconciliation, and its notes.
pub const DECISIONS: usize = 200_000;
/// Jobs that may wait for one entity.
pub const WAITING_JOBS: usize = 1_000;
/// How long a caller may wait for a job in one request.
pub const WAIT_SECONDS: u32 = 600;
pub const SQL_ROWS: usize = 100_000;
pub const SQL_ANSWER_BYTES: u64 = 64_000_000;
pub const WAITING_RUNS: usize = 10_000;
/// The newest runs that SQL sees, and the rows of one of their tables.
pub const RUNS_IN_SQL: usize = 50_000;
pub const RUN_ROWS_IN_SQL: usize = 2_000_000;
