"""DuckDB finds the types, the enumerations and the key of one feed.

It finds only a key of one column. Given a key, it counts that key's values.
"""

from bench.peers import Task, run_timed
from bench.peers.database import Database, names
from bench.scenario import Answer


def profile(task: Task) -> Answer:
    (file,) = task.files
    db = Database()
    db.load_feed(db.source(file, task))
    if not task.key:
        return {"rows": db.value("SELECT count(*) FROM feed"), "primaryKey": [db.find_key()]}
    keys = db.value(f"SELECT count(*) FROM (SELECT DISTINCT {names(task.key)} FROM feed)")
    return {"rows": db.count_values()[0], "primaryKey": task.key, "keys": keys}


if __name__ == "__main__":
    run_timed(profile)
