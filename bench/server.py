"""Time the server: loading, reading with a warm cache, and searching. Every answer is checked."""

import json
import random
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from bench.client import Client, serving
from bench.process import BenchError, python_module, run
from bench.scenario import FEEDS, FRONT_OFFICE, TRUTH

# The entity that is read. Every load makes another.
READ = "Trades 0"
PAGE_SIZE = 100
# For each of --runs. Requests are quick, and the worst of a handful would say little.
READS = 20
SEARCHES = 4
# Between reads during a merge, so that the reader does not itself take a core.
PAUSE_SECONDS = 0.01
# A small merge can end between two reads, so merges are repeated, but not for ever.
MOST_MERGES = 50

SIZE = "query($name: String) { entity(name: $name) { recordCount } }"
JOBS = "query($name: String) { entity(name: $name) { jobs { nodes { state } } } }"
KEY = """query($name: String, $offset: Int!) { entity(name: $name) {
  masterRecords(first: 1, offset: $offset) { nodes { value(attribute: "TradeId") } } } }"""
LOOK_UP = """query($name: String, $key: String!) { entity(name: $name) {
  recordsByKey(keys: [[$key]]) { values } } }"""
PAGE = """query($name: String, $first: Int!, $offset: Int!) { entity(name: $name) {
  masterRecords(first: $first, offset: $offset, search: "ldn",
                sort: [{attribute: "GrossValue", descending: true}]) {
    totalCount nodes { values } } } }"""
SEARCH = """query($name: String, $first: Int!, $term: String) { entity(name: $name) {
  masterRecords(first: $first, search: $term) { totalCount nodes { values } } } }"""


@dataclass(frozen=True)
class Measure:
    title: str
    seconds: list[float]
    # What the median is to be compared with.
    baseline: "Measure | None" = None


class Reader:
    """Reads records and pages from all over the master. Making one warms the server's cache."""

    def __init__(self, client: Client, records: int, rng: random.Random) -> None:
        self.client, self.rng = client, rng
        pages = (client.ask(KEY, name=READ, offset=n)[0] for n in rng.sample(range(records), 200))
        self.keys = [page["masterRecords"]["nodes"][0]["value"] for page in pages]
        first, _ = client.ask(PAGE, name=READ, first=PAGE_SIZE, offset=0)
        self.matches: int = first["masterRecords"]["totalCount"]
        self.look_up()

    def look_up(self) -> float:
        key = self.rng.choice(self.keys)
        entity, seconds = self.client.ask(LOOK_UP, name=READ, key=key)
        (record,) = entity["recordsByKey"]
        if not record or record["values"][0] != key:
            raise BenchError(f"the look-up of {key} gave {record}")
        return seconds

    def later_page(self) -> float:
        offset = self.rng.randrange(1, self.matches - PAGE_SIZE)
        entity, seconds = self.client.ask(PAGE, name=READ, first=PAGE_SIZE, offset=offset)
        if len(entity["masterRecords"]["nodes"]) != PAGE_SIZE:
            raise BenchError(f"the page at {offset} is not full")
        return seconds


class Trial:
    def __init__(self, binary: Path, folder: Path, client: Client, seed: int, runs: int) -> None:
        self.binary, self.folder, self.client, self.runs = binary, folder, client, runs
        self.rng = random.Random(seed)
        self.feeds = [folder / feed for feed in FEEDS]
        self.merged = folder / "merged"
        self.records: int = json.loads((folder / TRUTH).read_text())["merge"]["records"]

    def load(self, name: str) -> float:
        where = ["--entity", name, "--server", self.client.url]
        return run([self.binary, "load", *self.feeds, *where, "--json"]).seconds

    def check_records(self, who: str, count: int) -> None:
        if count != self.records:
            raise BenchError(f"{who} gave {count} records, not {self.records}")

    def loading(self) -> Iterator[Measure]:
        merges, loads = [], []
        for number in range(self.runs):
            merge = run([self.binary, "merge", *self.feeds, "--out", self.merged, "--json"])
            self.check_records("merge", json.loads(merge.output)["records"])
            merges.append(merge.seconds)
            name = f"Trades {number}"
            loads.append(self.load(name))
            self.check_records("load", self.client.ask(SIZE, name=name)[0]["recordCount"])
        yield (baseline := Measure("`merge` of three feeds to CSV", merges))
        yield Measure("`load` of them into a new entity", loads, baseline)

    def reading(self) -> Iterator[Measure]:
        reader = Reader(self.client, self.records, self.rng)
        wanted = self.runs * READS
        idle = [(reader.look_up(), reader.later_page()) for _ in range(wanted)]
        busy: list[tuple[float, float]] = []
        for number in range(MOST_MERGES):
            busy += self.read_during_merge(reader, f"Other {number}")
            if len(busy) >= wanted:
                break
        if not busy:
            raise BenchError("every merge ended before a read could start. Give more --rows")
        for when, pairs in (("idle", idle), ("during a merge", busy)):
            yield Measure(f"Key look-up, {when}", [look_up for look_up, _ in pairs])
            yield Measure(f"Later page, {when}", [page for _, page in pairs])

    def read_during_merge(self, reader: Reader, name: str) -> Iterator[tuple[float, float]]:
        with ThreadPoolExecutor(1) as pool:
            loading = pool.submit(self.load, name)
            while not loading.done():
                # Reads during the upload are easier, and would flatter the median.
                entity, _ = self.client.ask(JOBS, name=name)
                if entity and {"state": "RUNNING"} in entity["jobs"]["nodes"]:
                    yield reader.look_up(), reader.later_page()
                time.sleep(PAUSE_SECONDS)
            loading.result()

    def searching(self) -> Iterator[Measure]:
        # Digits can be in nearly every column, so few columns can be ruled out unread.
        terms = [str(term) for term in self.rng.sample(range(1000, 10_000), self.runs * SEARCHES)]
        master, feed = (
            json.loads(run(python_module("bench.peers.search_duckdb", file, *terms)).output)
            for file in (self.merged / "master.csv", self.folder / FRONT_OFFICE)
        )
        times = []
        for term, peer in zip(terms, master, strict=True):
            entity, seconds = self.client.ask(SEARCH, name=READ, first=PAGE_SIZE, term=term)
            count = entity["masterRecords"]["totalCount"]
            if count != peer["count"]:
                raise BenchError(f"{term} is in {count} records, but DuckDB finds {peer['count']}")
            times.append(seconds)
        yield (baseline := Measure("New search, with its count and first page", times))
        for table, searches in (("the master", master), ("the first feed alone", feed)):
            peer_times = [search["seconds"] for search in searches]
            yield Measure(f"DuckDB's count in memory, of {table}", peer_times, baseline)


def time_server(binary: Path, folder: Path, seed: int, runs: int) -> list[Measure]:
    with serving(binary, folder) as client:
        trial = Trial(binary, folder, client, seed, runs)
        return [*trial.loading(), *trial.reading(), *trial.searching()]
