"""Time a survey of many feeds, beside DuckDB merely reading them."""

import json
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from bench.contest import CONVERGE, Timing
from bench.process import python_module, run

PEER = "DuckDB, only reading each"


@dataclass(frozen=True)
class Surveyed:
    feeds: int
    retired: int
    timings: dict[str, list[Timing]]


def time_survey(binary: Path, feeds: int, seed: int, runs: int) -> Surveyed:
    timings: dict[str, list[Timing]] = {CONVERGE: [], PEER: []}
    with tempfile.TemporaryDirectory(prefix="converge-bench-") as scratch:
        folder, answer = Path(scratch, "feeds"), Path(scratch, "survey.json")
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


def table(surveys: list[Surveyed]) -> Iterator[str]:
    yield "| feeds surveyed | contender | seconds | ratio to Converge | peak MB | can go |"
    yield "|--:|---|--:|--:|--:|--:|"
    for survey in surveys:
        baseline = median(timing.seconds for timing in survey.timings[CONVERGE])
        for contender, timings in survey.timings.items():
            seconds = median(timing.seconds for timing in timings)
            megabytes = median(timing.peak_bytes for timing in timings) / 1e6
            retired = f"{survey.retired:,}" if contender == CONVERGE else ""
            yield (
                f"| {survey.feeds:,} | {contender} | {seconds:.1f} "
                f"| {seconds / baseline:.2f} | {megabytes:,.0f} | {retired} |"
            )
