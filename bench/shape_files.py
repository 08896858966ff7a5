"""Write one shape's feeds, a later export of the first, and the right answers."""

import json
from pathlib import Path

import numpy as np
import polars as pl
from numpy.random import Generator

from bench.generate import Rows, compared, generator_parser
from bench.scenario import MASTER, TRUTH, Answer
from bench.shape_tables import AMENDED, DESIGNS, Design
from bench.workbook import write_workbook


def write_feed(table: pl.DataFrame, stem: Path, design: Design) -> str:
    path = stem.with_suffix(design.suffix)
    if design.suffix == ".xlsx":
        write_workbook(table, path)
    elif design.encoding:
        path.write_bytes(table.write_csv(line_terminator="\r\n").encode(design.encoding))
    else:
        table.write_csv(path)
    return path.name


def master_size(design: Design, holds: list[Rows]) -> Answer:
    filled: dict[str, Rows] = {}
    for columns, rows in zip(design.feeds, holds, strict=True):
        filled |= {name: filled.get(name, rows) | rows for name in columns}
    return {"columns": len(filled), "filledCells": sum(int(rows.sum()) for rows in filled.values())}


def write_shape(folder: Path, design: Design, rows: int, rng: Generator) -> Answer:
    """The first feed has the first `rows` of the design's table."""
    table, count = design.table, len(design.table)
    # Rows that share a key are alike in every file. Otherwise, which of them pair would be open.
    repeats = table.select(design.key).is_duplicated().to_numpy()
    in_first = (np.arange(count) < rows) | repeats
    in_next = ~in_first | (rng.random(count) > 0.01) | repeats
    amended = (rng.random(count) < 0.02) & ~repeats
    holds = [in_first] + [
        in_first if design.looked_up else (rng.random(count) < 0.9) | repeats
        for _ in design.feeds[1:]
    ]

    def shuffled(whole: pl.DataFrame, wanted: Rows) -> pl.DataFrame:
        return whole[rng.permutation(np.flatnonzero(wanted))]

    first = table.select(design.feeds[0])
    feeds = [write_feed(first.filter(in_first), folder / "feed_01", design)]
    for number, (columns, wanted) in enumerate(zip(design.feeds[1:], holds[1:], strict=True), 2):
        feed = shuffled(table.select(columns), wanted)
        if design.looked_up:
            feed = feed.unique(design.looked_up, maintain_order=True)
        feeds.append(write_feed(feed, folder / f"feed_{number:02}", design))

    def task(files: list[str], *key: str) -> Answer:
        told = [f"--key={name}" for name in key] + ["--repeats"] * bool(repeats.any())
        if design.encoding:
            told.append(f"--encoding={design.encoding}")
        return {"files": files, "told": told}

    join = (design.looked_up,) if design.looked_up else design.key
    tasks = {"merge": task(feeds, *join)}
    # The number of feeds makes no difference to the other jobs.
    if len(feeds) == 2:
        later = first.with_columns(pl.col(AMENDED) + pl.Series(amended * 10))
        exports = [feeds[0], write_feed(shuffled(later, in_next), folder / "next", design)]
        tasks |= {"profile": task(feeds[:1], *design.key), "compare": task(exports, *design.key)}
    return {
        "tasks": tasks,
        "profile": {"rows": int(in_first.sum()), "primaryKey": design.key},
        "compare": compared(in_first, in_next, amended),
        "merge": {"records": int(np.logical_or.reduce(holds).sum())},
        MASTER: master_size(design, holds),
    }


def main() -> None:
    parser = generator_parser(__doc__)
    parser.add_argument("--shape", choices=DESIGNS, required=True)
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    rng = np.random.default_rng(options.seed)
    design = DESIGNS[options.shape](rng, options.rows + options.rows // 20)
    truth = write_shape(options.folder, design, options.rows, rng)
    (options.folder / TRUTH).write_text(json.dumps(truth, indent=1))


if __name__ == "__main__":
    main()
