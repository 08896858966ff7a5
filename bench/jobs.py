"""The jobs that are timed, and who contends in each."""

from dataclasses import dataclass, replace

from bench.scenario import (
    ACQUIRER,
    EDITS,
    FEEDS,
    FRONT_OFFICE,
    GATEWAY,
    NEXT_FRONT_OFFICE,
    RISK,
    RULES,
    WORKING_COPY,
)


@dataclass(frozen=True)
class Job:
    # Converge's command, and the job's key among the right answers.
    name: str
    title: str
    files: tuple[str, ...]
    # Each peer's label, and its module in bench.peers.
    peers: dict[str, str]
    writes_master: bool = False
    writes_tables: bool = False
    rules: str | None = None
    # The name of the one file that it writes.
    writes_file: str | None = None
    # Another of Converge's own jobs, which takes turns with it as a yardstick.
    beside: "Job | None" = None
    # Further flags, for Converge and for the peers.
    flags: tuple[str, ...] = ()
    told: tuple[str, ...] = ()


COMPARE = Job(
    "compare",
    "Compare two exports",
    (FRONT_OFFICE, NEXT_FRONT_OFFICE),
    {"DuckDB, told": "compare_duckdb_told"},
    told=("--key=TradeId",),
)
MERGE = Job(
    "merge",
    "Merge three feeds to Parquet",
    FEEDS,
    {
        "DuckDB, finding everything": "merge_duckdb",
        "DuckDB, told": "merge_duckdb_told",
        "Polars, told": "merge_polars_told",
    },
    writes_master=True,
)
PROFILE = Job("profile", "Types and key of one feed", (RISK,), {"DuckDB": "profile_duckdb"})
JOBS = (
    MERGE,
    PROFILE,
    COMPARE,
    Job(
        "edits learn",
        "Learn an edit in every hundredth row",
        (FRONT_OFFICE, WORKING_COPY),
        {},
        writes_file=EDITS,
        beside=COMPARE,
    ),
    Job(
        "edits apply",
        "Apply those edits to the next export",
        (EDITS, NEXT_FRONT_OFFICE),
        {},
        writes_file="working.csv",
        beside=COMPARE,
    ),
)
RECONCILE = Job(
    "reconcile",
    "Find rules and reconcile",
    (GATEWAY, ACQUIRER),
    {"DuckDB, told": "reconcile_duckdb_told"},
    writes_tables=True,
)
RECONCILIATIONS = (replace(RECONCILE, title="Reconcile by given rules", rules=RULES), RECONCILE)
