"""The results as Markdown."""

import os
import platform
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import version
from statistics import median

from bench.contest import CONVERGE, Timing
from bench.jobs import Job


@dataclass(frozen=True)
class Result:
    job: Job
    rows: int
    timings: dict[str, list[Timing]]


def table(results: list[Result]) -> Iterator[str]:
    yield "| job | rows | contender | seconds | ratio to Converge | peak MB |"
    yield "|---|--:|---|--:|--:|--:|"
    for result in results:
        baseline = median(timing.seconds for timing in result.timings[CONVERGE])
        for contender, timings in result.timings.items():
            seconds = median(timing.seconds for timing in timings)
            megabytes = median(timing.peak_bytes for timing in timings) / 1e6
            yield (
                f"| {result.job.title} | {result.rows:,} | {contender} "
                f"| {seconds:.3f} | {seconds / baseline:.2f} | {megabytes:,.0f} |"
            )


def conditions(converge_version: str, runs: int, seed: int) -> Iterator[str]:
    yield f"- Runs: {runs}, interleaved; figures are medians. Seed: {seed}."
    yield "- A ratio above 1 means that Converge is faster."
    yield "- A told peer is given the keys, formats and mappings that Converge finds."
    yield "- Converge's time is its whole process. A peer's leaves out Python's start and imports."
    yield "- Peak memory is the resident size of the whole process, for peers too."
    yield (
        f"- {converge_version}, DuckDB {version('duckdb')}, Polars {version('polars')}, "
        f"Python {platform.python_version()}."
    )
    yield f"- {platform.system()} on {platform.machine()}, {usable_cores()} cores."


def usable_cores() -> int | None:
    """A container may be allowed fewer cores than its host has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
