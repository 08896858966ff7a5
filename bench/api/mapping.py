"""Change one mapping of the second feed until the master is published, beside a whole merge."""

from dataclasses import dataclass, field

from bench.api import drafts
from bench.api.trial import TRADES, Steps, Trial
from bench.client import FINISHED, succeeded
from bench.contest import Contest
from bench.jobs import MERGE
from bench.process import expect
from bench.scenario import Answer

MAP = f"""mutation($dataset: ID!, $column: String!, $mapping: MappingInput!) {{
  mapColumn(dataset: $dataset, column: $column, mapping: $mapping) {{ {FINISHED} }} }}"""
ATTRIBUTES = """query($name: String) { entity(name: $name) {
  recordCount attributes { nodes { name filledCount } } } }"""


@dataclass(frozen=True)
class Change:
    column: str
    was: str
    kind: str
    attributes: list[str] = field(default_factory=list)

    @property
    def title(self) -> str:
        return f"{self.was} to {self.kind}"

    @property
    def mapping(self) -> Answer:
        return {"kind": self.kind, "attributes": self.attributes}


CHANGES = (
    Change("Qty", "SAME", "NEW"),
    Change("Qty", "NEW", "SAME", ["Quantity"]),
    Change("Delta", "NEW", "SKIP"),
    Change("Delta", "SKIP", "NEW"),
)


def check(trial: Trial, change: Change) -> None:
    entity, _ = trial.client.ask(ATTRIBUTES, name=TRADES)
    filled = {node["name"]: node["filledCount"] for node in entity["attributes"]["nodes"]}
    risk, counts = trial.truth["profile"]["rows"], trial.truth["counts"]
    quantities = counts["frontOffice"]
    if (change.column, change.kind) != ("Qty", "NEW"):
        quantities += risk - counts["frontOfficeAndRisk"]
    expect(
        f"the count of records, of `{change.column}` and of `Quantity` after {change.title}",
        (entity["recordCount"], filled.get(change.column, 0), filled["Quantity"]),
        (trial.records, risk if change.kind == "NEW" else 0, quantities),
    )


def second_feed(trial: Trial) -> str:
    trial.load()
    return str(trial.entity()["datasets"]["nodes"][1]["id"])


def whole_merge(trial: Trial) -> tuple[str, float]:
    seconds = Contest(MERGE, trial.folder, trial.binary).time_once().seconds
    return "`merge` of three feeds to Parquet", seconds


def in_review(trial: Trial) -> Steps:
    client, dataset = trial.client, second_feed(trial)
    yield whole_merge(trial)
    for change in CHANGES:
        draft, opening = drafts.ready(client.ask(drafts.OPEN, id=dataset))
        changes = {"columns": [{"id": change.column, "mapping": change.mapping}]}
        _, analysing = drafts.ready(client.ask(drafts.CHANGE, id=draft["id"], changes=changes))
        saving = drafts.accept(client, draft)
        check(trial, change)
        if change is CHANGES[0]:
            yield "Open a dataset's review", opening
            yield "Change a mapping there, until its effect shows", analysing
        yield f"Change {change.title} and save, until published", analysing + saving


def directly(trial: Trial) -> Steps:
    dataset = second_feed(trial)
    yield whole_merge(trial)
    for change in CHANGES:
        job = trial.client.ask(MAP, dataset=dataset, column=change.column, mapping=change.mapping)
        yield f"`mapColumn` {change.title}, until published", succeeded(job)
        check(trial, change)
