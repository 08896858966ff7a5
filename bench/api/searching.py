"""Search the master for new terms, beside DuckDB counting them in memory."""

import json
from collections.abc import Iterator
from pathlib import Path

from bench.api.reading import PAGE
from bench.api.trial import PAGE_SIZE, TRADES, Measure, Trial
from bench.process import expect, python_module, run, scratch_folder
from bench.scenario import FRONT_OFFICE, Answer

# For each of --runs.
SEARCHES = 4


def new_terms(trial: Trial, count: int) -> list[str]:
    # Digits can be in nearly every column, so few columns can be ruled out unread.
    return [str(term) for term in trial.rng.sample(range(1000, 10_000), count)]


def search_file(file: Path, terms: list[str]) -> list[Answer]:
    return list(json.loads(run(python_module("bench.peers.search_duckdb", file, *terms)).output))


def search_master(trial: Trial, terms: list[str]) -> list[Answer]:
    """DuckDB's count and seconds for each term, in a master that the command line merged."""
    with scratch_folder() as out:
        run([trial.binary, "merge", *trial.feeds, "--out", out])
        return search_file(out / "master.csv", terms)


def measures(trial: Trial) -> Iterator[Measure]:
    terms = new_terms(trial, trial.runs * SEARCHES)
    master, feed = search_master(trial, terms), search_file(trial.folder / FRONT_OFFICE, terms)
    times = []
    for term, peer in zip(terms, master, strict=True):
        entity, seconds = trial.client.ask(
            PAGE, name=TRADES, first=PAGE_SIZE, offset=0, search=term
        )
        expect(f"the count of {term}", entity["masterRecords"]["totalCount"], peer["count"])
        times.append(seconds)
    yield (baseline := Measure("New search, with its count and first page", times))
    for table, searches in (("the master", master), ("the first feed alone", feed)):
        peer_times = [search["seconds"] for search in searches]
        yield Measure(f"DuckDB's count in memory, of {table}", peer_times, baseline)
