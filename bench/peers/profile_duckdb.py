"""DuckDB finds the types, the enumerations and the single-column key of one feed."""

from pathlib import Path

from bench.peers import run_timed
from bench.peers.database import Database
from bench.scenario import Answer


def profile(files: list[Path], _out: Path) -> Answer:
    (file,) = files
    db = Database()
    db.load_feed(file)
    return {"rows": db.value("SELECT count(*) FROM feed"), "primaryKey": [db.find_key()]}


if __name__ == "__main__":
    run_timed(profile)
