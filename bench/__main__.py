"""Time Converge beside DuckDB and Polars on generated data, and print a Markdown table."""

import argparse
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from bench import report
from bench.contest import Contest
from bench.jobs import JOBS
from bench.process import BenchError, python_module, run

# With fewer rows, the 40 books repeat too seldom for a dependency on them to stand out.
FEWEST_ROWS = 1000


def at_least(minimum: int) -> Callable[[str], int]:
    def integer(text: str) -> int:
        if int(text) < minimum:
            raise argparse.ArgumentTypeError(f"must be at least {minimum}")
        return int(text)

    return integer


def executable(text: str) -> Path:
    path = Path(text).resolve()
    if not (path.is_file() and os.access(path, os.X_OK)):
        raise argparse.ArgumentTypeError(f"{text} is not an executable file")
    return path


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__, allow_abbrev=False)
    parser.add_argument(
        "--binary",
        type=executable,
        metavar="PATH",
        help="the converge binary to time (default: scripts/bench makes a release build)",
    )
    parser.add_argument(
        "--rows",
        type=at_least(FEWEST_ROWS),
        nargs="+",
        default=[2000, 50_000, 1_000_000],
        metavar="N",
        help="sizes of the first feed (default: 2000 50000 1000000)",
    )
    parser.add_argument("--seed", type=at_least(0), default=1, help="seed of the data (default: 1)")
    parser.add_argument(
        "--runs", type=at_least(1), default=5, help="runs of each contender (default: 5)"
    )
    options = parser.parse_args()
    if options.binary is None:
        parser.error("give --binary, or run scripts/bench to have one built")
    return options


def time_jobs(binary: Path, rows: int, seed: int, runs: int) -> list[report.Result]:
    results = []
    with tempfile.TemporaryDirectory(prefix="converge-bench-") as folder:
        print(f"Generating {rows:,} rows", file=sys.stderr)
        run(python_module("bench.generate", folder, f"--rows={rows}", f"--seed={seed}"))
        for job in JOBS:
            print(f"  {job.title}", file=sys.stderr)
            results.append(report.Result(job, rows, Contest(job, Path(folder), binary).time(runs)))
    return results


def main() -> None:
    options = parse_options()
    try:
        version = run([options.binary, "--version"]).output.strip()
        results = [
            result
            for rows in options.rows
            for result in time_jobs(options.binary, rows, options.seed, options.runs)
        ]
    except BenchError as error:
        sys.exit(f"bench: {error}")
    results.sort(key=lambda result: JOBS.index(result.job))
    conditions = report.conditions(version, options.runs, options.seed)
    print(*report.table(results), "", *conditions, sep="\n")


if __name__ == "__main__":
    main()
