"""Time a reconciliation's baseline beside the reading of its files."""

import json
from collections.abc import Iterator
from statistics import median

from bench.options import Options
from bench.process import BenchError, generated, run
from bench.scenario import ACQUIRER, GATEWAY, truth_of


def measure(options: Options) -> Iterator[str]:
    with generated("terminals", options.baseline_rows, options.seed, "--keyed") as folder:
        command = (options.binary, "estimate", folder / GATEWAY, folder / ACQUIRER, "--json")
        answers = [json.loads(run(command).output) for _ in range(options.runs)]
        pairs = truth_of(folder)["pairs"]
    if any(answer["baselineRows"] > pairs for answer in answers):
        raise BenchError(f"the baseline is above the {pairs} pairs that there are")
    reading, added = (
        median(answer["seconds"][part] for answer in answers) for part in ("reading", "baseline")
    )
    yield "| rows | exact pairs | baseline | seconds to read both | for the baseline | added |"
    yield "|--:|--:|--:|--:|--:|--:|"
    yield (
        f"| {options.baseline_rows:,} | {pairs:,} | {answers[0]['baselineRows']:,} "
        f"| {reading:.2f} | {added:.2f} | {added / reading:.0%} |"
    )
