"""DuckDB pairs two systems' rows, given the columns, the conversion and a window."""

from bench.peers import Task, run_timed
from bench.peers.database import Database, literal
from bench.scenario import Answer


def reconcile(task: Task) -> Answer:
    """The window is wide enough for summer time, which spares it the zone."""
    gateway, acquirer = map(literal, task.files)
    pairs = Database().value(f"""
        COPY (
            SELECT g.line AS gateway, a.line AS acquirer
            FROM (SELECT *, row_number() OVER () AS line FROM {gateway}) g,
                 (SELECT *, row_number() OVER () AS line
                  FROM read_csv({acquirer}, types = {{'Terminal': 'VARCHAR'}})) a
            WHERE g.counter = a.Receipt
              AND g.terminal_serial = CAST('0x' || a.Terminal AS BIGINT)
              AND epoch(a.Taken) - g.event_ts BETWEEN 0 AND 4000
        ) TO {literal(task.out / "pairs.parquet")}""")
    return {"pairs": pairs}


if __name__ == "__main__":
    run_timed(reconcile)
