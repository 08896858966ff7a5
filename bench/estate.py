"""Write many feeds that are slices of five hidden tables, or check a survey of them."""

import argparse
import json
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from numpy.random import Generator

from bench.generate import Integers, facts, padded

PREFIXES = ("TRD", "STL", "PRD", "PNL", "CPY")
RECORDS = 40_000
ATTRIBUTES = 24
DATE_FORMATS = ("%Y-%m-%d", "%d/%m/%Y", "%d-%b-%Y")


@dataclass(frozen=True)
class Slice:
    table: int
    rows: Integers
    # The first is the key.
    columns: list[int]


def plan(feeds: int, seed: int) -> dict[str, Slice]:
    """Every tenth feed is part of an earlier one. The names give no hint."""
    rng, slices = np.random.default_rng(seed), list[Slice]()
    for number in range(feeds):
        if number % 10 == 9:
            whole = slices[rng.integers(number)]
            part = whole.rows[: len(whole.rows) * 2 // 3]
            slices.append(Slice(whole.table, part, whole.columns[:-1]))
        else:
            rows = rng.choice(RECORDS, rng.integers(2000, 20_000), replace=False)
            columns = rng.choice(ATTRIBUTES, rng.integers(5, 12), replace=False) + 1
            slices.append(Slice(int(rng.integers(len(PREFIXES))), rows, [0, *columns.tolist()]))
    names = (f"feed_{label:05}.csv" for label in rng.permutation(feeds))
    return dict(zip(names, slices, strict=True))


def hidden_table(rng: Generator, prefix: str) -> pl.DataFrame:
    key = padded(rng.choice(10**8, RECORDS, replace=False), 9, prefix)
    return pl.DataFrame({f"{prefix.title()}Id": key, **facts(rng, RECORDS, ATTRIBUTES)})


def write(folder: Path, slices: dict[str, Slice], seed: int) -> None:
    """A quarter of the feeds have other column names, and a quarter have none."""
    rng = np.random.default_rng([seed, 1])
    tables = [hidden_table(rng, prefix) for prefix in PREFIXES]
    folder.mkdir(parents=True, exist_ok=True)
    for name, part in slices.items():
        frame = tables[part.table][
            rng.permutation(part.rows), rng.permutation(part.columns).tolist()
        ]
        style = rng.integers(4)
        if style == 0:
            frame = frame.rename(lambda header: header[::-1].upper())
        frame.write_csv(
            folder / name,
            include_header=bool(style != 1),
            separator=",;|\t"[rng.integers(4)],
            date_format=DATE_FORMATS[rng.integers(len(DATE_FORMATS))],
        )


def check(survey: Path, slices: dict[str, Slice]) -> None:
    answer = json.loads(survey.read_text())
    groups = [{slices[name].table for name in entity["datasets"]} for entity in answer["entities"]]
    tables = {part.table for part in slices.values()}
    if answer["files"] != len(slices) or sorted(map(sorted, groups)) != [
        [t] for t in sorted(tables)
    ]:
        sys.exit("the survey has grouped the feeds wrongly")
    retired = set(answer["retire"])
    kept, gone = np.zeros((2, len(PREFIXES), ATTRIBUTES + 1, RECORDS), bool)
    for name, part in slices.items():
        (gone if name in retired else kept)[part.table][
            np.ix_(np.array(part.columns), part.rows)
        ] = True
    if lost := int((gone & ~kept).sum()):
        sys.exit(f"the survey's retirement list loses {lost} cells")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["write", "check"])
    parser.add_argument("path", type=Path, help="the folder to write, or the survey's JSON")
    parser.add_argument("--feeds", type=int, required=True)
    parser.add_argument("--seed", type=int, required=True)
    options = parser.parse_args()
    slices = plan(options.feeds, options.seed)
    if options.action == "write":
        write(options.path, slices, options.seed)
    else:
        check(options.path, slices)


if __name__ == "__main__":
    main()
