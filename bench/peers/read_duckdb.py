"""DuckDB reads each file of a folder into a table, and does nothing with it."""

from pathlib import Path

import duckdb

from bench.peers import run_timed
from bench.peers.database import literal
from bench.scenario import Answer


def read(folders: list[Path], _out: Path) -> Answer:
    files = sorted(folders[0].iterdir())
    with duckdb.connect() as connection:
        for file in files:
            connection.execute(f"CREATE OR REPLACE TABLE feed AS FROM read_csv({literal(file)})")
    return {"files": len(files)}


if __name__ == "__main__":
    run_timed(read)
