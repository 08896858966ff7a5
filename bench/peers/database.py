"""What the DuckDB peers share: a connection, and the profile of a table."""

from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import Any, Literal

import duckdb

from bench.peers import Task

Kind = Literal["text", "date", "number"]
KINDS: dict[str, Kind] = {"VARCHAR": "text", "DATE": "date"}

SAMPLE_ROWS = 10_000


def literal(path: Path) -> str:
    return "'" + str(path).replace("'", "''") + "'"


def names(columns: Iterable[str]) -> str:
    return ", ".join(f'"{name}"' for name in columns)


def with_turns(source: str, key: list[str], order: str) -> str:
    """Numbers the rows of each key as `turn`, so that each pairs once where a key repeats."""
    turn = f"row_number() OVER (PARTITION BY {names(key)} ORDER BY {order})"
    return f"(SELECT *, {turn} AS turn FROM {source})"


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
        described = self.connection.execute(f"DESCRIBE FROM {table}").fetchall()
        return {name: KINDS.get(sql_type, "number") for name, sql_type, *_ in described}

    def source(self, file: Path, task: Task) -> str:
        """What reads the file after FROM. Other tools stand in for DuckDB's extensions, which it
        would have to download."""
        if file.suffix == ".xlsx":
            name = f"sheet_{task.files.index(file)}"
            sheet = import_module("polars").read_excel(file)
            self.connection.register("stream", sheet.__arrow_c_stream__())
            self.execute(f"CREATE TABLE {name} AS FROM stream")
            return name
        if task.encoding:
            text, file = file.read_bytes().decode(task.encoding), task.out / file.name
            file.write_bytes(text.encode())
        return literal(file)

    def header(self, file: Path, source: str) -> list[str]:
        """A source's column names, without the cost of DuckDB sniffing its file once more."""
        if file.suffix == ".xlsx":
            return list(self.columns(source))
        with file.open("rb") as lines:
            return next(lines).decode().strip().split(",")

    def load_feed(self, source: str) -> None:
        """Read a source into the table `feed`, and a sample of it into `few`."""
        self.execute(f"CREATE OR REPLACE TABLE feed AS FROM {source}")
        self.execute(f"CREATE OR REPLACE TABLE few AS FROM feed USING SAMPLE {SAMPLE_ROWS}")

    def count_values(self) -> tuple[Any, ...]:
        """The rows of `feed`, and then about how many values each column has."""
        counts = (f'approx_count_distinct("{name}")' for name in self.columns("feed"))
        return self.aggregates(["count(*)", *counts], "feed")

    def find_key(self) -> str:
        """The first unique column of `feed` that is no date or enumeration, text before numbers."""
        kinds = self.columns("feed")
        rows, *distinct = self.count_values()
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
