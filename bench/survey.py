"""Time a survey of many feeds, beside DuckDB merely reading them."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.contest import CONVERGE, Timing, middle
from bench.options import Options
from bench.process import python_module, run, scratch_folder

PEER = "DuckDB, only reading each"


@dataclass(frozen=True)
class Surveyed:
    feeds: int
    retired: int
    timings: dict[str, list[Timing]]


def time_survey(binary: Path, feeds: int, seed: int, runs: int) -> Surveyed:
    timings: dict[str, list[Timing]] = {CONVERGE: [], PEER: []}
    with scratch_folder() as scratch:
        folder, answer = scratch / "feeds", scratch / "survey.json"
        sizes = (f"--feeds={feeds}", f"--seed={seed}")
        run(python_module("bench.estate", "write", folder, *sizes))
        for _ in range(runs):
            ours = run([binary, "survey", folder, "--json"])
            answer.write_text(ours.output)
            run(python_module("bench.estate", "check", answer, *sizes))
            timings[CONVERGE].append(Timing(ours.seconds, ours.peak_bytes))
            peer = run(python_module("bench.peers.read_duckdb", scratch, folder))
            timings[PEER].append(Timing(json.loads(peer.output)["seconds"], peer.peak_bytes))
        return Surveyed(feeds, len(json.loads(answer.read_text())["retire"]), timings)


def measure(options: Options) -> Iterator[str]:
    surveys = [time_survey(options.binary, n, options.seed, options.runs) for n in options.feeds]
    yield "| feeds surveyed | contender | seconds | ratio to Converge | peak MB | can go |"
    yield "|--:|---|--:|--:|--:|--:|"
    for survey in surveys:
        baseline = middle(survey.timings[CONVERGE]).seconds
        for contender, timings in survey.timings.items():
            timing = middle(timings)
            retired = f"{survey.retired:,}" if contender == CONVERGE else ""
            yield (
                f"| {survey.feeds:,} | {contender} | {timing.seconds:.1f} "
                f"| {timing.seconds / baseline:.2f} | {timing.megabytes:,.0f} | {retired} |"
            )
