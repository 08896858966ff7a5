"""The results as Markdown."""

import os
import platform
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import version

from bench.contest import CONVERGE, Timing, middle
from bench.jobs import Job

FILE_NOTES = (
    "- A ratio above 1 means that Converge is faster.",
    "- A told peer is given the keys, formats and mappings that Converge finds.",
    "- Converge's time is its whole process. A peer's leaves out Python's start and imports.",
    "- Peak memory is the resident size of the whole process, for peers too.",
)


@dataclass(frozen=True)
class Result:
    job: Job
    rows: int
    timings: dict[str, list[Timing]]


def table(results: list[Result]) -> Iterator[str]:
    """The sizes of one job stand together."""
    jobs = [result.job for result in results]
    yield "| job | rows | contender | seconds | ratio to Converge | peak MB |"
    yield "|---|--:|---|--:|--:|--:|"
    for result in sorted(results, key=lambda result: jobs.index(result.job)):
        baseline = middle(result.timings[CONVERGE]).seconds
        for contender, timings in result.timings.items():
            timing = middle(timings)
            yield (
                f"| {result.job.title} | {result.rows:,} | {contender} "
                f"| {timing.seconds:.3f} | {timing.seconds / baseline:.2f} "
                f"| {timing.megabytes:,.0f} |"
            )
    yield from ("", *FILE_NOTES)


def conditions(converge_version: str, runs: int, seed: int) -> Iterator[str]:
    yield f"- Runs: {runs}, interleaved; figures are medians. Seed: {seed}."
    yield (
        f"- {converge_version}, DuckDB {version('duckdb')}, Polars {version('polars')}, "
        f"Python {platform.python_version()}."
    )
    yield f"- {platform.system()} on {platform.machine()}, {usable_cores()} cores."


def usable_cores() -> int | None:
    """A container may be allowed fewer cores than its host has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
