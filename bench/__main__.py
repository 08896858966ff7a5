"""Time Converge beside DuckDB and Polars on generated data, and print Markdown tables."""

import sys
from importlib import import_module

from bench.options import parse_options
from bench.process import BenchError, progress, run
from bench.report import conditions

# Each is a module whose `measure(options)` gives lines of Markdown. They are imported and run in
# this order, with those that report memory first: see `process.run`.
PARTS = {
    "files": "Profiling, merging, comparing and editing files",
    "reconcile": "Reconciling",
    "baseline": "Estimating a baseline",
    "shapes": "Files of other shapes",
    "scale": "Ten times the rows, and a memory limit",
    "survey": "Surveying",
    "checks": "Checking PostgreSQL against MariaDB",
    "server": "The API",
    "browser": "The web app",
    "growth": "Appending datasets",
    "cluster": "A scheduler and two executors",
}


def main() -> None:
    options = parse_options(__doc__, list(PARTS))
    failures = []
    for part in filter(options.only.__contains__, PARTS):
        progress(PARTS[part])
        lines: list[str] = []
        try:
            lines.extend(import_module(f"bench.{part}").measure(options))
        except BenchError as error:
            failures.append(f"bench: {part}: {error}")
        print(*lines, "", sep="\n", flush=True)
    version = run([options.binary, "--version"]).output.strip()
    print(*conditions(version, options.runs, options.seed), sep="\n", flush=True)
    if failures:
        sys.exit("\n".join(failures))


if __name__ == "__main__":
    main()
