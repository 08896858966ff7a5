"""The jobs that are timed, and who contends in each."""

from dataclasses import dataclass

from bench.scenario import FEEDS, FRONT_OFFICE, NEXT_FRONT_OFFICE, RISK


@dataclass(frozen=True)
class Job:
    # Converge's command, and the job's key among the right answers.
    name: str
    title: str
    files: tuple[str, ...]
    # Each peer's label, and its module in bench.peers.
    peers: dict[str, str]
    writes_master: bool = False


JOBS = (
    Job(
        "merge",
        "Merge three feeds to Parquet",
        FEEDS,
        {
            "DuckDB, finding everything": "merge_duckdb",
            "DuckDB, told": "merge_duckdb_told",
            "Polars, told": "merge_polars_told",
        },
        writes_master=True,
    ),
    Job(
        "profile",
        "Types and key of one feed",
        (RISK,),
        {"DuckDB": "profile_duckdb"},
    ),
    Job(
        "compare",
        "Compare two exports",
        (FRONT_OFFICE, NEXT_FRONT_OFFICE),
        {"DuckDB, told": "compare_duckdb_told"},
    ),
)
