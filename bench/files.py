"""Time the commands that work on the trade feeds, and the merges of the samples."""

import json
from collections.abc import Iterator
from pathlib import Path

from bench import report
from bench.contest import Contest
from bench.jobs import JOBS, Job
from bench.options import Options
from bench.process import generated, progress, run, scratch_folder
from bench.scenario import EDITS, FRONT_OFFICE, TRUTH, WORKING_COPY

SAMPLES = Path(__file__).parents[1] / "samples"
# The records that each has by construction, as samples/README.md gives them.
SAMPLE_RECORDS = {
    "trades": 208,
    "settlements": 124,
    "products": 85,
    "pnl": 176,
    "reference-data": 120,
}


def time_samples(options: Options) -> Iterator[report.Result]:
    for name, records in SAMPLE_RECORDS.items():
        files = tuple(map(str, sorted((SAMPLES / name).glob("*.csv"))))
        job = Job("merge", f"Merge `samples/{name}`", files, {}, writes_master=True)
        with scratch_folder() as folder:
            (folder / TRUTH).write_text(json.dumps({"merge": {"records": records}}))
            timings = Contest(job, folder, options.binary).time(options.runs)
        yield report.Result(job, records, timings)


def time_jobs(options: Options) -> Iterator[report.Result]:
    for rows in options.rows:
        with generated("generate", rows, options.seed) as folder:
            copies = folder / FRONT_OFFICE, folder / WORKING_COPY
            run([options.binary, "edits", "learn", *copies, "--out", folder / EDITS])
            for job in JOBS:
                progress(f"  {job.title}")
                timings = Contest(job, folder, options.binary).time(options.runs)
                yield report.Result(job, rows, timings)


def measure(options: Options) -> Iterator[str]:
    return report.table([*time_jobs(options), *time_samples(options)])
