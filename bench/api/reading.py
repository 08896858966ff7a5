"""Read records and pages with a warm cache, on an idle server and during a merge."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from bench.api.trial import PAGE_SIZE, TRADES, Measure, Trial, gathered
from bench.process import BenchError, expect
from bench.scenario import Answer

# For each of --runs. Requests are quick, and the worst of a handful would say little.
READS = 20
# Between reads during a merge, so that the reader does not itself take a core.
PAUSE_SECONDS = 0.01
# A small merge can end between two reads, so merges are repeated, but not for ever.
MOST_MERGES = 50

JOBS = "query($name: String) { entity(name: $name) { jobs { nodes { state } } } }"
KEY = """query($name: String, $offset: Int!) { entity(name: $name) {
  masterRecords(first: 1, offset: $offset) { nodes { value(attribute: "TradeId") } } } }"""
LOOK_UP = """query($name: String, $key: String!) { entity(name: $name) {
  recordsByKey(keys: [[$key]]) { values } } }"""
PAGE = """query($name: String, $first: Int!, $offset: Int!, $search: String,
                $sort: [Sort!]! = [], $filter: [Filter!]! = []) { entity(name: $name) {
  masterRecords(first: $first, offset: $offset, search: $search, sort: $sort, filter: $filter) {
    totalCount columns nodes { values } } } }"""

SORTED_BY = "GrossValue"
SORTED: Answer = {"sort": [{"attribute": SORTED_BY, "descending": True}]}
FILTERED: Answer = {"filter": [{"attribute": "Currency", "value": "EUR"}]}
SEARCHED = SORTED | {"search": "ldn"}


class Pages:
    """Pages from all over one query. Making it warms the server's cache."""

    def __init__(self, trial: Trial, view: Answer, matches: int | None = None) -> None:
        self.trial, self.view = trial, view
        self.matches: int = self.page(0)[0]["totalCount"]
        if matches is not None:
            expect(f"the count of {view}", self.matches, matches)

    def page(self, offset: int) -> tuple[Answer, float]:
        ask = self.trial.client.ask
        entity, seconds = ask(PAGE, name=TRADES, first=PAGE_SIZE, offset=offset, **self.view)
        return entity["masterRecords"], seconds

    def later(self) -> float:
        offset = self.trial.rng.randrange(1, max(2, self.matches - PAGE_SIZE))
        page, seconds = self.page(offset)
        rows = [dict(zip(page["columns"], node["values"], strict=True)) for node in page["nodes"]]
        expect(
            f"the size of the page at {offset}", len(rows), min(PAGE_SIZE, self.matches - offset)
        )
        if "sort" in self.view:
            amounts = [float(row[SORTED_BY]) for row in rows if row[SORTED_BY]]
            expect(f"the order at {offset}", amounts, sorted(amounts, reverse=True))
        for test in self.view.get("filter", []):
            expect(test["attribute"], {row[test["attribute"]] for row in rows}, {test["value"]})
        return seconds


class Reader:
    def __init__(self, trial: Trial) -> None:
        self.trial, self.client = trial, trial.client
        offsets = trial.rng.sample(range(trial.records), 200)
        pages = (self.client.ask(KEY, name=TRADES, offset=offset)[0] for offset in offsets)
        self.keys = [page["masterRecords"]["nodes"][0]["value"] for page in pages]
        self.searched = Pages(trial, SEARCHED)
        self.look_up()

    def look_up(self) -> float:
        key = self.trial.rng.choice(self.keys)
        entity, seconds = self.client.ask(LOOK_UP, name=TRADES, key=key)
        (record,) = entity["recordsByKey"]
        if not record or record["values"][0] != key:
            raise BenchError(f"the look-up of {key} gave {record}")
        return seconds

    def read(self, when: str) -> dict[str, float]:
        return {
            f"Key look-up, {when}": self.look_up(),
            f"Later page, searched and sorted, {when}": self.searched.later(),
        }

    def read_during_merge(self, name: str) -> Iterator[dict[str, float]]:
        with ThreadPoolExecutor(1) as pool:
            loading = pool.submit(self.trial.load, name)
            while not loading.done():
                # Reads during the upload are easier, and would flatter the median.
                entity, _ = self.client.ask(JOBS, name=name)
                if entity and {"state": "RUNNING"} in entity["jobs"]["nodes"]:
                    yield self.read("during a merge")
                time.sleep(PAUSE_SECONDS)
            loading.result()
        self.trial.entity(name)


def measures(trial: Trial) -> Iterator[Measure]:
    reader, wanted = Reader(trial), trial.runs * READS
    for title, view, matches in (
        ("sorted", SORTED, trial.records),
        ("filtered", FILTERED, trial.truth["counts"]["inEuros"]),
    ):
        pages = Pages(trial, view, matches)
        yield Measure(f"Later page, {title}", [pages.later() for _ in range(wanted)])
    yield from gathered([reader.read("idle") for _ in range(wanted)])
    busy: list[dict[str, float]] = []
    for number in range(MOST_MERGES):
        busy += reader.read_during_merge(f"Other {number}")
        if len(busy) >= wanted:
            break
    if not busy:
        raise BenchError("every merge ended before a read could start. Give more --rows")
    yield from gathered(busy)
