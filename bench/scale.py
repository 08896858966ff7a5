"""Time each job at ten times the rows, and at that size under a memory limit."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from bench.contest import CONVERGE, Contest, Timing, middle
from bench.jobs import COMPARE, MERGE, PROFILE, RECONCILE, Job
from bench.options import Options
from bench.process import BenchError, generated, progress, python_module, run, scratch_folder
from bench.scenario import Answer

FACTOR = 10
# Each generator with its flags, and the jobs on its files. One's files go before the next's come.
JOBS = {
    ("generate", "--no-edits"): (PROFILE, MERGE, replace(COMPARE, writes_tables=True)),
    ("terminals",): (RECONCILE,),
}


def time_with_results(contest: Contest) -> tuple[Timing, Answer]:
    with scratch_folder() as out:
        timing, report = contest.attempt(CONVERGE, out)
        return timing, report | json.loads(run(python_module("bench.digest", out)).output)


def time_job(job: Job, small: Path, large: Path, options: Options) -> list[Timing]:
    """At each size, and then under the limit if the job writes tables."""
    free = Contest(job, large, options.binary)
    held = replace(free, job=replace(job, flags=("--memory-limit", options.memory_limit)))
    rounds = []
    for number in range(options.runs):
        timings = [replace(free, folder=small).time_once()]
        if not (job.writes_master or job.writes_tables):
            timings.append(free.time_once())
        # Reading every table back takes about as long as the job, so it is done once.
        elif number > 0:
            timings += [free.time_once(), held.time_once()]
        else:
            (fast, right), (slow, given) = time_with_results(free), time_with_results(held)
            if unlike := [name for name in right | given if right.get(name) != given.get(name)]:
                raise BenchError(f"the memory limit changes {', '.join(unlike)}")
            timings += [fast, slow]
        rounds.append(timings)
    return [middle(timings) for timings in zip(*rounds, strict=True)]


def line(job: Job, small: Timing, large: Timing, held: Timing | None = None) -> str:
    limited = f"{held.seconds:.2f} | {held.megabytes:,.0f}" if held else "|"
    return (
        f"| {job.title} | {small.seconds:.2f} | {large.seconds:.2f} "
        f"| {large.seconds / small.seconds:.1f} | {large.megabytes:,.0f} | {limited} |"
    )


def measure(options: Options) -> Iterator[str]:
    rows, failures = max(options.rows), []
    yield (
        f"| job | seconds at {rows:,} rows | at {rows * FACTOR:,} | ratio | peak MB "
        f"| seconds within {options.memory_limit} | peak MB |"
    )
    yield "|---|--:|--:|--:|--:|--:|--:|"
    for (generator, *flags), jobs in JOBS.items():
        with (
            generated(generator, rows, options.seed, *flags) as small,
            generated(generator, rows * FACTOR, options.seed, *flags) as large,
        ):
            for job in jobs:
                progress(f"  {job.title}")
                try:
                    yield line(job, *time_job(job, small, large, options))
                except BenchError as error:
                    failures.append(f"{job.name}: {error}")
    if failures:
        raise BenchError("\n".join(failures))
    yield ""
    yield "- Within the limit, each report and each written table is the same as without it."
