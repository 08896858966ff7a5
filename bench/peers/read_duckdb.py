"""DuckDB reads each file of a folder into a table, and does nothing with it."""

import duckdb

from bench.peers import Task, run_timed
from bench.peers.database import literal
from bench.scenario import Answer


def read(task: Task) -> Answer:
    files = sorted(task.files[0].iterdir())
    with duckdb.connect() as connection:
        for file in files:
            connection.execute(f"CREATE OR REPLACE TABLE feed AS FROM read_csv({literal(file)})")
    return {"files": len(files)}


if __name__ == "__main__":
    run_timed(read)
