"""A server, the trade feeds, and what is known about them."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from bench.client import FINISHED, Client, serving, succeeded
from bench.options import Options
from bench.process import expect, run, scratch_folder
from bench.scenario import ACQUIRER, FEEDS, GATEWAY, Answer, truth_of

# The entity that holds the three feeds.
TRADES = "Trades"
PAGE_SIZE = 100

# The title and the seconds of each thing that one round times.
Steps = Iterator[tuple[str, float]]

ENTITY = """query($name: String) { entity(name: $name) {
  id recordCount datasets { nodes { id } } } }"""
CREATE_RECONCILIATION = 'mutation { createReconciliation(name: "Terminals") { id } }'
UPLOAD_SIDE = f"""mutation($id: ID!, $side: Side!, $file: Upload!) {{
  uploadSide(reconciliation: $id, side: $side, file: $file) {{ {FINISHED} }} }}"""
PAIRS = "query($id: ID!) { reconciliation(id: $id) { result { pairCount } } }"


@dataclass(frozen=True)
class Measure:
    title: str
    seconds: list[float]
    # What the median is to be compared with.
    baseline: "Measure | None" = None
    per_second: float | None = None


def gathered(rounds: list[dict[str, float]]) -> list[Measure]:
    """Each round has the seconds of the same steps, by their titles."""
    return [Measure(title, [steps[title] for steps in rounds]) for title in rounds[0]]


class Trial:
    def __init__(self, options: Options, rows: int, folder: Path, client: Client) -> None:
        self.binary, self.runs, self.seed = options.binary, options.runs, options.seed
        self.rows, self.folder, self.client = rows, folder, client
        self.rng = random.Random(self.seed)
        self.feeds = [folder / feed for feed in FEEDS]
        self.truth = truth_of(folder)
        self.records: int = self.truth["merge"]["records"]

    def load(self, name: str = TRADES) -> float:
        where = ["--entity", name, "--server", self.client.url]
        return run([self.binary, "load", *self.feeds, *where, "--json"]).seconds

    def entity(self, name: str = TRADES) -> Answer:
        """One that should hold the three feeds."""
        entity, _ = self.client.ask(ENTITY, name=name)
        expect(f"the count of records in {name}", entity["recordCount"], self.records)
        return entity

    def reconcile(self, terminals: Path) -> tuple[str, float]:
        """The new reconciliation's id, and the seconds from its first upload to its result."""
        created = self.client.ask(CREATE_RECONCILIATION)[0]["id"]
        seconds = sum(
            succeeded(self.client.upload(UPLOAD_SIDE, terminals / file, id=created, side=side))
            for side, file in (("LEFT", GATEWAY), ("RIGHT", ACQUIRER))
        )
        found, reading = self.client.ask(PAIRS, id=created)
        pairs = truth_of(terminals)["reconcile"]["pairs"]
        expect("the count of pairs", found["result"]["pairCount"], pairs)
        return created, seconds + reading


@contextmanager
def new_trial(options: Options, rows: int, folder: Path) -> Iterator[Trial]:
    """On an empty server, whose data goes when it stops."""
    with scratch_folder() as home, serving(options.binary, home) as client:
        yield Trial(options, rows, folder, client)
