"""Requests that take in the whole master: its download, a SQL query and a check."""

import json

from bench.api.trial import TRADES, Measure, Steps, Trial, gathered
from bench.process import expect, python_module, run, scratch_folder

SQL = "query($sql: String!) { sql(query: $sql) { rows } }"
BY_CURRENCY = f"SELECT Currency, count(*) AS n, sum(GrossValue) AS total FROM {TRADES} GROUP BY 1"
RUN_CHECK = """mutation($check: CheckInput!) { runCheck(check: $check) { finished(timeout: 600) {
  report { lines { nodes { source target } } } } } }"""
CHECK = {
    "name": "Trades in the front office",
    "kind": "COUNT",
    "source": {"system": "CONVERGE"},
    "target": {"system": "CONVERGE"},
    "items": [{"source": TRADES, "target": f"{TRADES}/front_office", "threshold": "10%"}],
}


def steps(trial: Trial) -> Steps:
    with scratch_folder() as folder:
        file = folder / "master.csv"
        yield "Download the master as CSV", trial.client.download(f"/export/{TRADES}.csv", file)
        size = json.loads(run(python_module("bench.count_master", file)).output)
        expect("the count of downloaded records", size["records"], trial.records)

    answer, seconds = trial.client.ask(SQL, sql=BY_CURRENCY)
    counts = {currency: int(count) for currency, count, _ in answer["rows"]}
    expect("SQL's count of trades in euros", counts["EUR"], trial.truth["counts"]["inEuros"])
    yield "SQL: totals by currency", seconds

    answer, seconds = trial.client.ask(RUN_CHECK, check=CHECK)
    line = {"source": str(trial.records), "target": str(trial.rows)}
    expect("the check's report", answer["finished"]["report"]["lines"]["nodes"], [line])
    yield "Check the master's count against a dataset's", seconds


def measures(trial: Trial) -> list[Measure]:
    return gathered([dict(steps(trial)) for _ in range(trial.runs)])
