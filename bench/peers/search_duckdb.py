"""DuckDB counts the rows that contain each term, in a table that is already in memory as text.

Unlike the other peers it takes `FILE TERM...`, and times each search apart from the loading.
"""

import json
import sys
import time

import duckdb


def main() -> None:
    file, *terms = sys.argv[1:]
    db = duckdb.connect()
    db.execute("SET enable_progress_bar = false")
    db.execute("CREATE TABLE t AS FROM read_csv(?, all_varchar = true, header = true)", [file])
    test = " OR ".join(f'contains(lower("{name}"), $1)' for name in db.table("t").columns)
    searches = []
    for term in terms:
        started = time.perf_counter()
        [(count,)] = db.execute(f"SELECT count(*) FROM t WHERE {test}", [term]).fetchall()
        searches.append({"count": count, "seconds": time.perf_counter() - started})
    print(json.dumps(searches))


if __name__ == "__main__":
    main()
