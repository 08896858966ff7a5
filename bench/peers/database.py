"""What the DuckDB peers share: a connection, and the profile of a table."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

import duckdb

Kind = Literal["text", "date", "number"]
KINDS: dict[str, Kind] = {"VARCHAR": "text", "DATE": "date"}

SAMPLE_ROWS = 10_000


def literal(path: Path) -> str:
    return "'" + str(path).replace("'", "''") + "'"


class Database:
    def __init__(self) -> None:
        self.connection = duckdb.connect()
        # Row order is no part of any answer, and DuckDB is faster without it.
        self.execute("SET preserve_insertion_order = false")
        # The bar would be drawn on standard output, among the JSON.
        self.execute("SET enable_progress_bar = false")

    def execute(self, sql: str) -> None:
        self.connection.execute(sql)

    def row(self, sql: str) -> tuple[Any, ...]:
        return self.connection.execute(sql).fetchall()[0]

    def value(self, sql: str) -> Any:
        return self.row(sql)[0]

    def aggregates(self, expressions: Iterable[str], source: str) -> tuple[Any, ...]:
        """Many aggregates in one scan."""
        listed = ", ".join(expressions)
        return self.row(f"SELECT {listed} FROM {source}") if listed else ()

    def columns(self, table: str) -> dict[str, Kind]:
        described = self.connection.execute(f"DESCRIBE {table}").fetchall()
        return {name: KINDS.get(sql_type, "number") for name, sql_type, *_ in described}

    def load_feed(self, file: Path) -> None:
        """Read a file into the table `feed`, and a sample of it into `few`."""
        self.execute(f"CREATE OR REPLACE TABLE feed AS FROM read_csv({literal(file)})")
        self.execute(f"CREATE OR REPLACE TABLE few AS FROM feed USING SAMPLE {SAMPLE_ROWS}")

    def find_key(self) -> str:
        """The first unique column of `feed` that is no date or enumeration, text before numbers."""
        kinds = self.columns("feed")
        rows, *distinct = self.aggregates(
            ["count(*)", *(f'approx_count_distinct("{name}")' for name in kinds)], "feed"
        )
        candidates = [
            name
            for name, count in zip(kinds, distinct, strict=True)
            if kinds[name] != "date" and count >= max(10, rows * 0.05)
        ]
        return next(
            name
            for name in sorted(candidates, key=lambda name: kinds[name] != "text")
            if self.is_unique(name, "few") and self.is_unique(name, "feed")
        )

    def is_unique(self, column: str, table: str) -> bool:
        return bool(self.value(f'SELECT count(DISTINCT "{column}") = count(*) FROM {table}'))
