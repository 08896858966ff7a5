"""Kills a busy server with SIGKILL at random moments, and starts it again on the same folder.

After each restart, every change that the server had acknowledged must be there, each job must have
taken effect once, and the master must equal what `converge merge --recipe` makes of its datasets.
"""

import argparse
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from http.client import HTTPException
from pathlib import Path
from typing import Any

from crash_server import BrokenError, Server, environment, expect

ROWS = 1_500
FEEDS_PER_ENTITY = 3
LONGEST_LIFE_SECONDS = 1.2
MONGOD_SHARE = 0.2
# Every feed has it. It is the attribute's id too, so it serves after any renaming.
SHARED = "Notional"
RULES = ["PRIORITY", "MOST_FREQUENT", "LONGEST"]

STATE = """query($id: ID!) { entity(id: $id) {
    version recipe
    datasets { nodes { id name fileName downloadUrl } }
    attributes { nodes { id name formerNames survivorship } }
    history(first: 1000) { nodes { version change } }
    jobs(first: 1000) { nodes { id description state version error { message } } }
    drafts(first: 10) { nodes {
        id fileName status error { message } rows(first: 10000) { nodes { values } }
    } }
} }"""


@dataclass
class Entity:
    """What the server has acknowledged. A request that got no answer may have counted, or not."""

    id: str
    name: str
    sent: dict[str, bytes] = field(default_factory=dict)
    uploaded: set[str] = field(default_factory=set)
    merged: set[str] = field(default_factory=set)
    drafts: dict[str, str] = field(default_factory=dict)
    jobs: list[str] = field(default_factory=list)
    attribute_names: set[str] = field(default_factory=set)
    possible_rules: set[str] = field(default_factory=lambda: {RULES[0]})


def feed(chance: random.Random, number: int) -> bytes:
    """Most of the same trades each time, with a few conflicts and a column of its own."""
    lines = [f"TradeId,{SHARED},Measure{number}"]
    for trade in chance.sample(range(ROWS + ROWS // 10), ROWS):
        notional = trade * 7919 % 1_000_003 + (chance.random() < 0.01)
        lines.append(f"T{trade:06},{notional}.25,{chance.randrange(10**9)}.5")
    return "\n".join([*lines, ""]).encode()


class Client:
    def __init__(self, server: Server, seed: int) -> None:
        self.server = server
        self.chance = random.Random(seed)
        self.entities: list[Entity] = []
        self.steps = 0

    def work(self) -> None:
        """Makes one change after another, until the server is gone."""
        try:
            while True:
                self.steps += 1
                self.step()
        except (ConnectionError, HTTPException):
            pass

    def step(self) -> None:
        entity = self.entities[-1] if self.entities else None
        if not entity or (len(entity.sent) == FEEDS_PER_ENTITY and not entity.drafts):
            name = f"Trades{self.steps}"
            query = "mutation($name: String!) { createEntity(name: $name) { id } }"
            self.entities.append(Entity(self.server.ask(query, name=name)["id"], name))
            return
        # One job may still run while the next change is sent, but no queue builds up.
        self.wait_for(entity.jobs[-2:-1])
        actions = [self.upload, self.upload, self.load] * (len(entity.sent) < FEEDS_PER_ENTITY)
        actions += [self.accept] * bool(entity.drafts)
        actions += [self.change_attribute] * bool(entity.merged)
        self.chance.choice(actions)(entity)

    def wait_for(self, jobs: list[str]) -> None:
        for job in jobs:
            found = self.server.ask("query($id: ID!) { job(id: $id) { finished { id } } }", id=job)
            expect(found is not None, f"the acknowledged job {job} is gone")

    def send(self, entity: Entity, query: str, **variables: object) -> tuple[str, str]:
        """Sends a new feed. Gives its name, and the id that the server answers with."""
        name = f"feed{self.steps}.csv"
        entity.sent[name] = feed(self.chance, self.steps)
        answer = self.server.upload(query, name, entity.sent[name], **variables)
        entity.uploaded.add(name)
        return name, answer["id"]

    def upload(self, entity: Entity) -> None:
        query = (
            "mutation($id: ID!, $file: Upload!) { uploadDataset(entity: $id, file: $file) { id } }"
        )
        name, draft = self.send(entity, query, id=entity.id)
        entity.drafts[draft] = name

    def load(self, entity: Entity) -> None:
        query = """mutation($to: String!, $file: Upload!) {
            loadDatasets(entity: $to, files: [$file]) { id }
        }"""
        name, job = self.send(entity, query, to=entity.name)
        entity.merged.add(name)
        entity.jobs.append(job)

    def accept(self, entity: Entity) -> None:
        draft, name = entity.drafts.popitem()
        self.submit(entity, f'acceptDraft(id: "{draft}")')
        entity.merged.add(name)

    def change_attribute(self, entity: Entity) -> None:
        self.wait_for(entity.jobs[-1:])
        name, rule = f"Name{self.steps}", self.chance.choice(RULES)
        target = f'entity: "{entity.id}", attribute: "{SHARED}"'
        match self.chance.randrange(3):
            case 0:
                self.submit(entity, f'createAttribute(entity: "{entity.id}", name: "{name}")')
                entity.attribute_names.add(name)
            case 1:
                self.submit(entity, f'renameAttribute({target}, name: "{name}")')
                entity.attribute_names.add(name)
            case _:
                entity.possible_rules.add(rule)
                self.submit(entity, f"setSurvivorship({target}, rule: {rule})")
                entity.possible_rules = {rule}

    def submit(self, entity: Entity, mutation: str) -> None:
        entity.jobs.append(self.server.ask(f"mutation {{ {mutation} {{ id }} }}")["id"])


def verify(server: Server, entity: Entity) -> None:
    wait_until_idle(server, entity)
    # A kill can land between a draft and its job, which is then queued by the draft's first reader.
    analysed = "query($id: ID!) { entity(id: $id) { drafts { nodes { analysed { id } } } } }"
    server.ask(analysed, id=entity.id)
    wait_until_idle(server, entity)
    state = server.ask(STATE, id=entity.id)
    verify_jobs(entity, state)
    verify_uploads(entity, state)
    verify_attributes(entity, state)
    if state["datasets"]["nodes"]:
        verify_master(server, entity, state)
    # The client goes on from what is there, whatever became of its unanswered request.
    entity.drafts = {draft["id"]: draft["fileName"] for draft in state["drafts"]["nodes"]}


def wait_until_idle(server: Server, entity: Entity) -> None:
    """Jobs run in order, but one can queue another, so this waits for the newest repeatedly."""
    query = """query($id: ID!) {
        entity(id: $id) { jobs(first: 1) { nodes { finishedAt finished { id finishedAt } } } }
    }"""
    while True:
        found = server.ask(query, id=entity.id)
        expect(found is not None, f"the entity {entity.name} is gone")
        if all(job["finishedAt"] for job in found["jobs"]["nodes"]):
            return
        newest = found["jobs"]["nodes"][0]["finished"]
        expect(newest["finishedAt"] is not None, f"the job {newest['id']} does not end")


def verify_jobs(entity: Entity, state: Any) -> None:
    jobs = {job["id"]: job for job in state["jobs"]["nodes"]}
    expect(jobs.keys() >= set(entity.jobs), f"{entity.name} has lost an acknowledged job")
    for job in jobs.values():
        expect(job["state"] == "SUCCEEDED", f"a job did not succeed: {job}")
    published = sorted(
        (job["version"], job["description"])
        for job in jobs.values()
        if not job["description"].startswith("Analyse")
    )
    history = sorted((master["version"], master["change"]) for master in state["history"]["nodes"])
    expect(
        published == history and len(history) == state["version"],
        f"each job should publish one version, but {published} gave {history}",
    )


def verify_uploads(entity: Entity, state: Any) -> None:
    datasets = [dataset["fileName"] for dataset in state["datasets"]["nodes"]]
    held = datasets + [draft["fileName"] for draft in state["drafts"]["nodes"]]
    expect(len(held) == len(set(held)), f"{entity.name} holds a file twice: {held}")
    expect(entity.uploaded <= set(held), f"{entity.name} has {held}, not all of {entity.uploaded}")
    expect(entity.merged <= set(datasets), f"only {datasets} of {entity.merged} are merged")
    for draft in state["drafts"]["nodes"]:
        name = draft["fileName"]
        expect(
            draft["status"] == "READY" or name not in entity.uploaded,
            f"the draft of {name} is {draft['status']}: {draft['error']}",
        )
        rows = [",".join(row["values"]) for row in draft["rows"]["nodes"]]
        expect(rows == entity.sent[name].decode().splitlines()[1:], f"{name} has other rows")


def verify_attributes(entity: Entity, state: Any) -> None:
    names = set()
    for attribute in state["attributes"]["nodes"]:
        names |= {attribute["name"], *attribute["formerNames"]}
        if attribute["id"] == SHARED:
            rule = attribute["survivorship"]
            expect(rule in entity.possible_rules, f"{entity.name} went back to the rule {rule}")
    expect(entity.attribute_names <= names, f"the names {entity.attribute_names - names} are lost")


def verify_master(server: Server, entity: Entity, state: Any) -> None:
    folder = server.folder / "merge"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    (folder / "recipe.json").write_text(state["recipe"])
    command = [str(server.binary), "merge", "--recipe", "recipe.json", "--out", "out"]
    for dataset in state["datasets"]["nodes"]:
        name, content = dataset["fileName"], server.download(dataset["downloadUrl"])
        expect(content == entity.sent[name], f"{name} does not download as it was uploaded")
        (folder / name).write_bytes(content)
        command.append(name)
    merge = subprocess.run(command, cwd=folder, env=environment(), capture_output=True, text=True)
    expect(merge.returncode == 0, f"the recipe of {entity.name} does not merge: {merge.stderr}")
    exported = server.download(f"/export/{entity.name}.csv")
    (folder / "exported.csv").write_bytes(exported)
    expect(
        exported == (folder / "out/master.csv").read_bytes(),
        f"the master of {entity.name} is not what its recipe gives",
    )


def crash(server: Server, kills: int, seed: int) -> Counter[str]:
    chance, client, counts = random.Random(seed), Client(server, seed + 1), Counter[str]()
    server.start()
    for kill in range(1, kills + 1):
        first_touched = max(len(client.entities) - 1, 0)
        with ThreadPoolExecutor(1) as pool:
            working = pool.submit(client.work)
            try:
                time.sleep(chance.uniform(0, LONGEST_LIFE_SECONDS))
            finally:
                was_working, was_receiving = not working.done(), server.is_receiving
                server.kill()
            if with_mongod := chance.random() < MONGOD_SHARE:
                server.kill_mongod()
            working.result()
        expect(was_working, "the server dropped a connection before it was killed")
        landed = {
            "during an upload": was_receiving,
            "during a running job": bool(server.interrupted_jobs()),
            "with MongoDB": with_mongod,
        }
        moments = [moment for moment, holds in landed.items() if holds]
        counts.update(moments)
        print(f"Kill {kill} of {kills}", *moments, sep=", ", flush=True)
        # The cache could hide a file that MongoDB has lost.
        if with_mongod or chance.random() < 0.5:
            server.empty_cache()
        server.start()
        for entity in client.entities[first_touched:]:
            verify(server, entity)
    server.empty_cache()
    for entity in client.entities:
        verify(server, entity)
        counts.update(uploads=len(entity.uploaded), jobs=len(entity.jobs))
    return counts


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/crash-test", description=__doc__)
    parser.add_argument("--binary", type=Path, help="the converge to test (default: build it)")
    parser.add_argument("--kills", type=int, default=50, help="how many (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=1, help="of the feeds and the kills' moments")
    arguments = parser.parse_args()
    if not arguments.binary or not arguments.binary.is_file():
        parser.error(f"--binary {arguments.binary} is not a file")
    folder, started = Path(tempfile.mkdtemp(prefix="converge-crash-")), time.monotonic()
    server = Server(arguments.binary.resolve(), folder)
    try:
        counts = crash(server, arguments.kills, arguments.seed)
    except (BrokenError, OSError, HTTPException) as error:
        print(f"Failed: {error}\nThe data and the logs are in {folder}", file=sys.stderr)
        return 1
    finally:
        server.stop()
    shutil.rmtree(folder)
    print(
        f"\n{arguments.kills} kills in {time.monotonic() - started:.0f} s: "
        f"{counts['during an upload']} during an upload, "
        f"{counts['during a running job']} during a running job, "
        f"{counts['with MongoDB']} with MongoDB.\n"
        f"All {counts['uploads']} acknowledged uploads and {counts['jobs']} acknowledged changes "
        "are there, and every master is whole."
    )
    return 0


if __name__ == "__main__":
    sys.exit(main())
