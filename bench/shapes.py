"""Time profile, compare and merge beside DuckDB, on files unlike the trade feeds."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.contest import CONVERGE, Contest, middle
from bench.jobs import Job
from bench.options import Options
from bench.process import BenchError, generated, progress
from bench.scenario import truth_of


@dataclass(frozen=True)
class Shape:
    title: str
    # Its large size for each million of --rows, which gives a merge 50 to 100 MB to read.
    # Workbooks are zipped, and come to less.
    rows: int


# By their names in bench.shape_tables.
SHAPES = {
    "wide": Shape("500 columns", 8000),
    "text": Shape("Long text", 8000),
    "composite": Shape("Key of three columns", 500_000),
    "windows": Shape("Windows-1252", 400_000),
    "excel": Shape("Excel", 200_000),
    "feeds": Shape("30 feeds", 40_000),
    "skewed": Shape("Skewed join", 600_000),
    "repeated": Shape("Repeated keys", 500_000),
}
PEER = "DuckDB"
PEERS = {
    "profile": "profile_duckdb",
    "compare": "compare_duckdb_told",
    "merge": "merge_duckdb_keyed",
}
SMALL_SHARE = 100
# With fewer rows, columns are unique or agree by chance, and there is no one right answer.
FEWEST_ROWS = 200
NOTES = (
    "- A cell has Converge's seconds, DuckDB's, and their ratio. Above 1, Converge is faster.",
    "- DuckDB is told the key and the encoding, and merges the columns of one name.",
    "- MB is the size of the files that are merged.",
    "- DuckDB's time includes Python's decoding of Windows-1252, and Polars's reading of Excel.",
)


def time_job(name: str, folder: Path, options: Options) -> str:
    task = truth_of(folder)["tasks"].get(name)
    if not task:
        return ""
    files, told = tuple(task["files"]), tuple(task["told"])
    job = Job(name, name, files, {PEER: PEERS[name]}, writes_master=name == "merge", told=told)
    timings = Contest(job, folder, options.binary).time(options.runs)
    ours, theirs = (middle(timings[contender]).seconds for contender in (CONVERGE, PEER))
    return f"{ours:.3f} / {theirs:.3f} ({theirs / ours:.2f})"


def time_shape(shape: str, rows: int, options: Options, failures: list[str]) -> str:
    """One shape's failure does not keep the others from being timed."""
    with generated("shape_files", rows, options.seed, f"--shape={shape}") as folder:
        feeds = truth_of(folder)["tasks"]["merge"]["files"]
        megabytes = sum((folder / feed).stat().st_size for feed in feeds) / 1e6
        cells = [SHAPES[shape].title, f"{rows:,}", f"{megabytes:.1f}"]
        for name in PEERS:
            try:
                cells.append(time_job(name, folder, options))
            except BenchError as error:
                cells.append("failed")
                failures.append(f"{shape} at {rows} rows: {error}")
    return f"| {' | '.join(cells)} |"


def measure(options: Options) -> Iterator[str]:
    failures: list[str] = []
    yield f"| shape | rows | MB | {' | '.join(PEERS)} |"
    yield "|---|--:|--:|" + "--:|" * len(PEERS)
    for name, shape in SHAPES.items():
        progress(f"  {shape.title}")
        large = shape.rows * max(options.rows) // 1_000_000
        for rows in sorted({max(FEWEST_ROWS, size) for size in (large // SMALL_SHARE, large)}):
            yield time_shape(name, rows, options, failures)
    yield from ("", *NOTES)
    if failures:
        raise BenchError("\n".join(failures))
