"""Time a reconciliation with its rules given and found, and a baseline beside the reading."""

import json
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from bench.contest import Contest
from bench.jobs import RECONCILIATIONS
from bench.process import BenchError, python_module, run
from bench.report import Result
from bench.scenario import ACQUIRER, GATEWAY, TRUTH, Answer


@dataclass(frozen=True)
class Estimated:
    rows: int
    pairs: int
    answers: list[Answer]


def generate(folder: Path, rows: int, seed: int, *flags: str) -> None:
    run(python_module("bench.terminals", folder, f"--rows={rows}", f"--seed={seed}", *flags))


def time_reconciling(binary: Path, rows: int, seed: int, runs: int) -> list[Result]:
    with tempfile.TemporaryDirectory(prefix="converge-bench-") as scratch:
        folder = Path(scratch)
        generate(folder, rows, seed)
        return [
            Result(job, rows, Contest(job, folder, binary).time(runs)) for job in RECONCILIATIONS
        ]


def time_baseline(binary: Path, rows: int, seed: int, runs: int) -> Estimated:
    with tempfile.TemporaryDirectory(prefix="converge-bench-") as scratch:
        folder = Path(scratch)
        generate(folder, rows, seed, "--keyed")
        command = (binary, "estimate", folder / GATEWAY, folder / ACQUIRER, "--json")
        answers = [json.loads(run(command).output) for _ in range(runs)]
        pairs = json.loads((folder / TRUTH).read_text())["pairs"]
    if any(answer["baselineRows"] > pairs for answer in answers):
        raise BenchError(f"the baseline is above the {pairs} pairs that there are")
    return Estimated(rows, pairs, answers)


def baseline_table(estimated: Estimated) -> Iterator[str]:
    reading, added = (
        median(answer["seconds"][part] for answer in estimated.answers)
        for part in ("reading", "baseline")
    )
    yield "| rows | exact pairs | baseline | seconds to read both | for the baseline | added |"
    yield "|--:|--:|--:|--:|--:|--:|"
    yield (
        f"| {estimated.rows:,} | {estimated.pairs:,} | {estimated.answers[0]['baselineRows']:,} "
        f"| {reading:.2f} | {added:.2f} | {added / reading:.0%} |"
    )
