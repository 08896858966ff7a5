"""DuckDB compares two exports, given their key."""

from pathlib import Path

from bench.peers import run_timed
from bench.peers.database import Database, literal
from bench.scenario import Answer

COUNTED = {
    "common": "l.TradeId = r.TradeId",
    "differing": "l.TradeId = r.TradeId AND l IS DISTINCT FROM r",
    "onlyLeft": "r.TradeId IS NULL",
    "onlyRight": "l.TradeId IS NULL",
}


def compare(files: list[Path], _out: Path) -> Answer:
    left, right = map(literal, files)
    counts = Database().aggregates(
        (f"count(*) FILTER ({condition})" for condition in COUNTED.values()),
        f"{left} l FULL JOIN {right} r ON l.TradeId = r.TradeId",
    )
    return {"rows": dict(zip(COUNTED, counts, strict=True))}


if __name__ == "__main__":
    run_timed(compare)
