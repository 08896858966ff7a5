"""Time Converge beside DuckDB and Polars on generated data, and print Markdown tables."""

import argparse
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from bench import checks, growth, reconcile, report, survey
from bench.contest import Contest
from bench.jobs import JOBS, RECONCILIATIONS
from bench.process import BenchError, python_module, run
from bench.scenario import EDITS, FRONT_OFFICE, WORKING_COPY
from bench.server import Measure, time_server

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
    parser.add_argument(
        "--feeds",
        type=at_least(100),
        nargs="+",
        default=[1000],
        metavar="N",
        help="sizes of the survey, at 2 MB of disk a feed (default: 1000)",
    )
    parser.add_argument(
        "--datasets",
        type=at_least(50),
        default=500,
        metavar="N",
        help="how many datasets are appended to one entity (default: 500)",
    )
    parser.add_argument(
        "--baseline-rows",
        type=at_least(FEWEST_ROWS),
        default=10_000_000,
        metavar="N",
        help="rows of each side of the baseline (default: 10000000)",
    )
    parser.add_argument("--seed", type=at_least(0), default=1, help="seed of the data (default: 1)")
    parser.add_argument(
        "--runs", type=at_least(1), default=5, help="runs of each contender (default: 5)"
    )
    parser.add_argument(
        "--only",
        choices=["files", "server", "survey", "growth", "reconcile", "baseline", "checks"],
        help="time only one part (default: all)",
    )
    options = parser.parse_args()
    if options.binary is None:
        parser.error("give --binary, or run scripts/bench to have one built")
    return options


def time_jobs(binary: Path, folder: Path, rows: int, runs: int) -> Iterator[report.Result]:
    run(
        [
            binary,
            "edits",
            "learn",
            folder / FRONT_OFFICE,
            folder / WORKING_COPY,
            "--out",
            folder / EDITS,
        ]
    )
    for job in JOBS:
        print(f"  {job.title}", file=sys.stderr)
        yield report.Result(job, rows, Contest(job, folder, binary).time(runs))


def main() -> None:
    options = parse_options()
    results: list[report.Result] = []
    measures: dict[int, list[Measure]] = {}
    surveys: list[survey.Surveyed] = []
    grown: growth.Growth | None = None
    estimated: reconcile.Estimated | None = None
    checked: list[checks.Checked] = []
    try:
        version = run([options.binary, "--version"]).output.strip()
        for rows in options.rows if options.only in (None, "files", "server") else []:
            with tempfile.TemporaryDirectory(prefix="converge-bench-") as scratch:
                folder, seed = Path(scratch), options.seed
                print(f"Generating {rows:,} rows", file=sys.stderr)
                run(python_module("bench.generate", folder, f"--rows={rows}", f"--seed={seed}"))
                if options.only != "server":
                    results += time_jobs(options.binary, folder, rows, options.runs)
                if options.only != "files":
                    print("  The server", file=sys.stderr)
                    measures[rows] = time_server(options.binary, folder, seed, options.runs)
        for feeds in options.feeds if options.only in (None, "survey") else []:
            print(f"Surveying {feeds:,} feeds", file=sys.stderr)
            surveys.append(survey.time_survey(options.binary, feeds, options.seed, options.runs))
        if options.only in (None, "growth"):
            print(f"Appending {options.datasets:,} datasets", file=sys.stderr)
            grown = growth.time_growth(options.binary, options.datasets, options.seed)
        for rows in options.rows if options.only in (None, "reconcile") else []:
            print(f"Reconciling {rows:,} rows", file=sys.stderr)
            results += reconcile.time_reconciling(options.binary, rows, options.seed, options.runs)
        if options.only in (None, "baseline"):
            print(f"Estimating {options.baseline_rows:,} rows", file=sys.stderr)
            estimated = reconcile.time_baseline(
                options.binary, options.baseline_rows, options.seed, options.runs
            )
        if options.only in (None, "checks"):
            print("Checking PostgreSQL against MariaDB", file=sys.stderr)
            checked = checks.time_checks(options.binary, max(options.rows), options.runs)
    except BenchError as error:
        sys.exit(f"bench: {error}")
    if results:
        results.sort(key=lambda result: (JOBS + RECONCILIATIONS).index(result.job))
        print(*report.table(results), "", *report.FILE_NOTES, "", sep="\n")
    if measures:
        print(*report.server_table(measures), "", *report.SERVER_NOTES, "", sep="\n")
    if surveys:
        print(*survey.table(surveys), "", sep="\n")
    if grown:
        print(*growth.table(grown), "", sep="\n")
    if estimated:
        print(*reconcile.baseline_table(estimated), "", sep="\n")
    if checked:
        print(*checks.table(checked), "", sep="\n")
    print(*report.conditions(version, options.runs, options.seed), sep="\n")


if __name__ == "__main__":
    main()
