"""Time each feature through the API, on a server of each size."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import median

from bench.api import (
    crowd,
    datasets,
    loading,
    mapping,
    reading,
    reconciling,
    searching,
    surveying,
    whole_master,
)
from bench.api.trial import PAGE_SIZE, Measure, gathered, new_trial
from bench.options import Options
from bench.process import generated, progress

# These share one server that holds the three feeds.
READS = (reading, crowd, searching, whole_master)
# Each run of these has a server of its own. A server keeps every upload and master for a while,
# so one would fill the disk, and a later run could gain from an earlier one's work.
# True where the first step is a command with which the others are compared.
WRITES = {
    loading.steps: True,
    mapping.in_review: True,
    mapping.directly: True,
    datasets.edit: False,
    datasets.upload_and_renew: False,
    datasets.compare: True,
    reconciling.steps: True,
    surveying.steps: True,
}
NOTES = (
    "- A ratio is of medians: to the command above it, or DuckDB's count to Converge's search.",
    f"- A later page is {PAGE_SIZE} whole records from anywhere in a query.",
    "- Requests are timed over HTTP on loopback, with a warm cache. The merge is another entity's.",
    "- Each run of an upload or a change is on a newly started server.",
    "- Each search has a new term of four digits, and its count equals DuckDB's of the master.",
)


def time_reads(options: Options, rows: int, folder: Path) -> Iterator[Measure]:
    with new_trial(options, rows, folder) as trial:
        trial.load()
        for reads in READS:
            progress(f"  {reads.__name__}")
            yield from reads.measures(trial)


def time_writes(options: Options, rows: int, folder: Path) -> Iterator[Measure]:
    for steps, has_baseline in WRITES.items():
        progress(f"  {steps.__module__}.{steps.__name__}")
        rounds = []
        for _ in range(options.runs):
            with new_trial(options, rows, folder) as trial:
                rounds.append(dict(steps(trial)))
        first, *others = gathered(rounds)
        yield first
        yield from (replace(other, baseline=first if has_baseline else None) for other in others)


def line(measure: Measure, rows: int) -> str:
    middle, baseline = median(measure.seconds), measure.baseline
    ratio = f"{middle / median(baseline.seconds):.2f}" if baseline else ""
    rate = f"{measure.per_second:,.0f}" if measure.per_second else ""
    return (
        f"| {measure.title} | {rows:,} | {len(measure.seconds):,} "
        f"| {middle * 1000:,.1f} | {max(measure.seconds) * 1000:,.1f} | {ratio} | {rate} |"
    )


def measure(options: Options) -> Iterator[str]:
    yield "| server | rows | times taken | median ms | worst ms | ratio | requests a second |"
    yield "|---|--:|--:|--:|--:|--:|--:|"
    for rows in options.rows:
        with generated("generate", rows, options.seed) as folder:
            for timed in (time_reads, time_writes):
                yield from (line(taken, rows) for taken in timed(options, rows, folder))
    yield from ("", *NOTES)
