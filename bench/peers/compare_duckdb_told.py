"""DuckDB compares two exports, given their key."""

from bench.peers import Task, run_timed
from bench.peers.database import Database, names, with_turns
from bench.scenario import Answer


def compare(task: Task) -> Answer:
    db, key = Database(), task.key
    left, right = (db.source(file, task) for file in task.files)
    if task.repeats:
        order = names(db.header(task.files[0], left))
        left, right = (with_turns(side, key, order) for side in (left, right))
        key = [*key, "turn"]
    in_left, in_right = (f'{side}."{key[0]}" IS NOT NULL' for side in "lr")
    counted = {
        "common": f"{in_left} AND {in_right}",
        "differing": f"{in_left} AND {in_right} AND l IS DISTINCT FROM r",
        "onlyLeft": f"NOT {in_right}",
        "onlyRight": f"NOT {in_left}",
    }
    counts = db.aggregates(
        (f"count(*) FILTER ({condition})" for condition in counted.values()),
        f"{left} l FULL JOIN {right} r USING ({names(key)})",
    )
    return {"rows": dict(zip(counted, counts, strict=True))}


if __name__ == "__main__":
    run_timed(compare)
