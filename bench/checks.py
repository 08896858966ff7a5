"""Time checks of PostgreSQL against MariaDB, beside those databases' own clients."""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from databases import DATABASE, HOST, PASSWORD, USER, mariadb, postgres

from bench.options import Options
from bench.process import BenchError, Command, run, scratch_folder
from bench.scenario import Answer

TABLES = 100
ROWS_OF_A_TABLE = 20_000
GROUPED = "SELECT account, count(*) AS n, sum(amount) AS total FROM postings GROUP BY account"


@dataclass(frozen=True)
class Checked:
    title: str
    seconds: float
    # Of the source's queries and the target's, each alone in one session of its own client.
    own_seconds: tuple[float, float]


def fill(series: str, groups: int) -> str:
    """`series` is a table of the numbers `seq`, from 1 to {}."""
    columns = "seq AS account, CAST(seq % 9973 / 4.0 AS decimal(12,2)) AS amount"
    sizes = {f"t{number}": ROWS_OF_A_TABLE for number in range(TABLES)} | {"postings": groups}
    return ";".join(
        f"CREATE TABLE {name} AS SELECT {columns} FROM {series.format(rows)}"
        for name, rows in sizes.items()
    )


def time_checks(binary: Path, groups: int, runs: int) -> list[Checked]:
    os.environ.update(PGPASSWORD=PASSWORD, MYSQL_PWD=PASSWORD)
    with (
        scratch_folder() as scratch,
        postgres(scratch) as source,
        mariadb(scratch) as target,
    ):
        psql: Command = ["psql", "-XAt", f"-h{HOST}", f"-p{source.port}", f"-U{USER}", DATABASE]
        maria: Command = ["mariadb", "--no-defaults", f"-h{HOST}", f"-P{target.port}", f"-u{USER}"]
        clients = [*psql, "-c"], [*maria, "--batch", DATABASE, "-e"]
        run([*clients[0], fill("generate_series(1, {}) seq", groups)])
        run([*clients[0], "VACUUM ANALYZE"])
        run([*clients[1], fill("seq_1_to_{}", groups)])
        login = {"host": HOST, "database": DATABASE, "user": USER, "passwordEnv": "PGPASSWORD"}
        sides: Answer = {
            "source": {"system": "POSTGRESQL", "port": source.port, **login},
            "target": {"system": "MYSQL", "port": target.port, **login},
        }

        def time(title: str, kind: str, items: list[Answer], queries: str) -> Checked:
            file = scratch / "check.json"
            check = {"formatVersion": 1, "name": title, "kind": kind, "items": items, **sides}
            file.write_text(json.dumps(check))
            commands: list[Command] = [[binary, "check", file]]
            commands += [[*client, queries] for client in clients]
            rounds = [[run(command) for command in commands] for _ in range(runs)]
            if not all(own[0].output.startswith("Passed") for own in rounds):
                raise BenchError(f"the check did not pass: {rounds[0][0].output}")
            ours, *own = (median(one.seconds for one in each) for each in zip(*rounds, strict=True))
            return Checked(title, ours, (own[0], own[1]))

        names = [f"t{number}" for number in range(TABLES)]
        counts = ";".join(f"SELECT count(*) FROM {name}" for name in names)
        grouped: Answer = {"source": GROUPED, "dimensions": ["account"]}
        return [
            time(f"Count {TABLES} tables", "COUNT", [{"source": name} for name in names], counts),
            time(f"Compare {groups:,} groups", "CUSTOM", [grouped], GROUPED),
        ]


def measure(options: Options) -> Iterator[str]:
    checked = time_checks(options.binary, max(options.rows), options.runs)
    yield "| check | seconds | PostgreSQL's own | MariaDB's own | times the slower | seconds more |"
    yield "|---|--:|--:|--:|--:|--:|"
    for one in checked:
        (source, target), slower = one.own_seconds, max(one.own_seconds)
        yield (
            f"| {one.title} | {one.seconds:.2f} | {source:.2f} | {target:.2f} "
            f"| {one.seconds / slower:.2f} | {one.seconds - slower:.2f} |"
        )
