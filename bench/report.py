"""The results as Markdown."""

import os
import platform
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import version
from statistics import median

from bench.contest import CONVERGE, Timing
from bench.jobs import Job
from bench.server import PAGE_SIZE, Measure

FILE_NOTES = (
    "- A ratio above 1 means that Converge is faster.",
    "- A told peer is given the keys, formats and mappings that Converge finds.",
    "- Converge's time is its whole process. A peer's leaves out Python's start and imports.",
    "- Peak memory is the resident size of the whole process, for peers too.",
)
SERVER_NOTES = (
    "- A ratio is of medians: `load` to `merge`, and DuckDB's count to Converge's search.",
    f"- A later page is {PAGE_SIZE} whole records from anywhere in a searched and sorted query.",
    "- Requests are timed over HTTP on loopback, with a warm cache. The merge is another entity's.",
    "- Each search has a new term of four digits, and its count equals DuckDB's of the master.",
)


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


def server_table(measures: dict[int, list[Measure]]) -> Iterator[str]:
    yield "| server | rows | times taken | median ms | worst ms | ratio |"
    yield "|---|--:|--:|--:|--:|--:|"
    for rows, of_size in measures.items():
        for measure in of_size:
            middle, baseline = median(measure.seconds), measure.baseline
            ratio = f"{middle / median(baseline.seconds):.2f}" if baseline else ""
            yield (
                f"| {measure.title} | {rows:,} | {len(measure.seconds)} "
                f"| {middle * 1000:,.1f} | {max(measure.seconds) * 1000:,.1f} | {ratio} |"
            )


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
