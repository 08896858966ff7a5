"""Load the three feeds, beside merging them on the command line."""

import json

from bench.api.trial import Steps, Trial
from bench.process import expect, run, scratch_folder


def steps(trial: Trial) -> Steps:
    with scratch_folder() as out:
        merge = run([trial.binary, "merge", *trial.feeds, "--out", out, "--json"])
    expect("merge's count of records", json.loads(merge.output)["records"], trial.records)
    yield "`merge` of three feeds to CSV", merge.seconds
    yield "`load` of them into a new entity", trial.load()
    trial.entity()
