"""The benchmark's command line."""

import argparse
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

# With fewer rows, the 40 books repeat too seldom for a dependency on them to stand out.
FEWEST_ROWS = 1000


@dataclass(frozen=True)
class Options:
    binary: Path
    rows: list[int]
    feeds: list[int]
    datasets: int
    baseline_rows: int
    memory_limit: str
    seed: int
    runs: int
    only: list[str]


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


def parse_options(description: str, parts: Sequence[str]) -> Options:
    parser = argparse.ArgumentParser(
        prog="scripts/bench", description=description, allow_abbrev=False
    )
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
        help="sizes of the first feed (default: 2000 50000 1000000). The parts shapes, scale, "
        "browser, checks and cluster go by the largest",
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
    parser.add_argument(
        "--memory-limit",
        default="1GB",
        metavar="SIZE",
        help="what Converge is held to in the part scale (default: 1GB)",
    )
    parser.add_argument("--seed", type=at_least(0), default=1, help="seed of the data (default: 1)")
    parser.add_argument(
        "--runs", type=at_least(1), default=5, help="runs of each contender (default: 5)"
    )
    parser.add_argument(
        "--only",
        choices=parts,
        nargs="+",
        action="extend",
        metavar="PART",
        help=f"time only these, of {', '.join(parts)} (default: all but cluster, "
        "which takes a build of its own)",
    )
    options = parser.parse_args()
    if options.binary is None:
        parser.error("give --binary, or run scripts/bench to have one built")
    options.only = options.only or [part for part in parts if part != "cluster"]
    return Options(**vars(options))
