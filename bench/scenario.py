"""The files of the benchmark's scenario, and the form of an answer about them."""

import json
from pathlib import Path
from typing import Any

FRONT_OFFICE = "front_office.csv"
RISK = "risk.csv"
LEDGER = "ledger.csv"
FEEDS = (FRONT_OFFICE, RISK, LEDGER)
NEXT_FRONT_OFFICE = "front_office_next.csv"
# The first feed as a person corrected it, and what `edits learn` makes of that.
WORKING_COPY = "front_office_corrected.csv"
EDITS = "edits.json"

# Two systems that share no key, and the rules that pair their rows.
GATEWAY = "gateway.csv"
ACQUIRER = "acquirer.csv"
RULES = "rules.json"

# The right answer to each job, by the job's name.
TRUTH = "truth.json"

# What a merge writes into its output folder.
MASTER = "master.parquet"

# A JSON object with the field names of `converge --json`.
Answer = dict[str, Any]


def truth_of(folder: Path) -> Answer:
    truth: Answer = json.loads((folder / TRUTH).read_text())
    return truth
