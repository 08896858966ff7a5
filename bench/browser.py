"""Time the web app's pages in Chromium, against a server of the largest size."""

import json
import re
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from statistics import median

from bench.api import drafts
from bench.api.reading import Pages
from bench.api.searching import new_terms, search_master
from bench.api.trial import TRADES, Trial, new_trial
from bench.options import Options
from bench.process import BenchError, expect, generated, run
from bench.scenario import RISK, Answer, truth_of

VISIT = Path(__file__).parents[1] / "webapp/tools/visit.ts"
TSX = Path(__file__).parents[1] / "webapp/node_modules/.bin/tsx"
# Each run sorts by another, because the server keeps an order once it has it.
SORTED_BY = ("Price", "GrossValue", "PV", "Delta", "Quantity", "Counterparty", "ISIN")
DRAFTS = "query($name: String) { entity(name: $name) { drafts { nodes { id } } } }"
# By their names in visit.ts.
STEPS = {
    "master": "Open the master",
    "next": "Next page",
    "sort": "Sort by a new column",
    "record": "Open a record",
    "search": "Search for a new term",
    "review": "Open a dataset's review",
    "pairs": "Open a reconciliation's pairs",
}
NOTES = (
    "- Each time is from the click, the typing or the address until the content is in the page.",
    "- The master and the pairs are opened by address, with nothing in the browser's cache.",
    "- A search includes the pause in which the box waits for another key.",
)


def numbers(text: str) -> list[int]:
    return [int(number.replace(",", "")) for number in re.findall(r"\d[\d,]*", text)]


def check(trial: Trial, seen: Answer, sorted_by: str, matches: int, pairs: int) -> None:
    """The API is asked only now, so that it warmed no cache for the browser."""
    for step, count in (("master", trial.records), ("search", matches), ("pairs", pairs)):
        expect(f"the count shown by {step}", numbers(seen[step]["range"])[-1], count)
    second_page = numbers(seen["master"]["range"])[1]
    for step, view, offset in (
        ("master", {}, 0),
        ("next", {}, second_page),
        ("sort", {"sort": [{"attribute": sorted_by}]}, 0),
    ):
        page, _ = Pages(trial, view).page(offset)
        expect(f"the first key shown by {step}", seen[step]["text"], page["nodes"][0]["values"][0])
    expect("the open record", seen["record"]["text"], seen["sort"]["text"])
    if "Quantity" not in seen["review"]["text"]:
        raise BenchError(f"the review shows `Qty` as {seen['review']['text']}")


def visits(trial: Trial) -> Iterator[Answer]:
    with generated("terminals", trial.rows, trial.seed) as terminals:
        reconciliation, _ = trial.reconcile(terminals)
        pairs = truth_of(terminals)["reconcile"]["pairs"]
    terms = new_terms(trial, trial.runs)
    plan = {
        "entity": f"{trial.client.url}/entities/{trial.entity()['id']}",
        "reconciliation": f"{trial.client.url}/reconciliations/{reconciliation}",
        "file": RISK,
        "column": "Qty",
    }
    for term, peer, sorted_by in zip(terms, search_master(trial, terms), cycle(SORTED_BY)):
        argument = json.dumps(plan | {"term": term, "sortedBy": sorted_by})
        seen: Answer = json.loads(run([TSX, VISIT, argument]).output)
        check(trial, seen, sorted_by, peer["count"], pairs)
        # The next run would otherwise find the review analysed already.
        for draft in trial.client.ask(DRAFTS, name=TRADES)[0]["drafts"]["nodes"]:
            trial.client.ask(drafts.DISCARD, id=draft["id"])
        yield seen


def measure(options: Options) -> Iterator[str]:
    if not TSX.exists():
        raise BenchError("the web app's packages are missing. Run scripts/bench to install them")
    rows = max(options.rows)
    with (
        generated("generate", rows, options.seed, "--no-edits") as folder,
        new_trial(options, rows, folder) as trial,
    ):
        trial.load()
        rounds = list(visits(trial))
    yield f"| in the browser, at {rows:,} rows | median ms | worst ms |"
    yield "|---|--:|--:|"
    for step, title in STEPS.items():
        times = [seen[step]["milliseconds"] for seen in rounds]
        yield f"| {title} | {median(times):,.0f} | {max(times):,.0f} |"
    yield from ("", *NOTES)
