"""Time every contender at one job, and check each answer."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median

from bench.jobs import Job
from bench.process import BenchError, Command, python_module, run, scratch_folder
from bench.scenario import MASTER, Answer, truth_of

CONVERGE = "Converge"


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_bytes: int

    @property
    def megabytes(self) -> float:
        return self.peak_bytes / 1e6


def middle(timings: Iterable[Timing]) -> Timing:
    """The median of each figure."""
    seconds, peaks = zip(*((one.seconds, one.peak_bytes) for one in timings), strict=True)
    return Timing(median(seconds), round(median(peaks)))


@dataclass(frozen=True)
class Contest:
    job: Job
    folder: Path
    binary: Path

    def time(self, runs: int) -> dict[str, list[Timing]]:
        """Contenders take turns, so that a busy spell on the machine slows them alike."""
        timings: dict[str, list[Timing]] = {name: [] for name in (CONVERGE, *self.job.peers)}
        beside: list[Timing] = []
        for _ in range(runs):
            for contender, so_far in timings.items():
                so_far.append(self.time_once(contender))
            if self.job.beside:
                beside.append(replace(self, job=self.job.beside).time_once(CONVERGE))
        return timings | ({f"`converge {self.job.beside.name}`": beside} if self.job.beside else {})

    def time_once(self, contender: str = CONVERGE) -> Timing:
        with scratch_folder() as out:
            return self.attempt(contender, out)[0]

    def attempt(self, contender: str, out: Path) -> tuple[Timing, Answer]:
        """One run, whose answer is right and whose files stay in `out`."""
        finished = run(self.command(contender, out))
        try:
            answer: Answer = json.loads(finished.output)
        except json.JSONDecodeError as error:
            raise BenchError(f"{contender} printed no JSON for {self.job.name}") from error
        self.check(contender, answer, out)
        seconds = finished.seconds if contender == CONVERGE else answer["seconds"]
        return Timing(seconds, finished.peak_bytes), answer

    def command(self, contender: str, out: Path) -> Command:
        files = [self.folder / file for file in self.job.files]
        if contender != CONVERGE:
            module = f"bench.peers.{self.job.peers[contender]}"
            return python_module(module, out, *files, *self.job.told)
        writes_folder = self.job.writes_master or self.job.writes_tables
        output: Command = ["--out", out, "--format", "parquet"] if writes_folder else []
        if self.job.rules:
            output = [*output, "--rules", self.folder / self.job.rules]
        if self.job.writes_file:
            output = ["--out", out / self.job.writes_file]
        return [self.binary, *self.job.name.split(), *files, *output, *self.job.flags, "--json"]

    def check(self, contender: str, answer: Answer, out: Path) -> None:
        truths = truth_of(self.folder)
        truth = truths[self.job.name]
        mistakes = differences(truth, answer)
        if self.job.writes_master:
            written = json.loads(run(python_module("bench.count_master", out / MASTER)).output)
            mistakes += differences({MASTER: truth | truths.get(MASTER, {})}, {MASTER: written})
        if mistakes:
            raise BenchError(f"{contender} is wrong at {self.job.name}: {'; '.join(mistakes)}")


def differences(truth: Answer, answer: Answer) -> list[str]:
    """Where an answer departs from the truth. It may hold more fields than the truth does."""
    found = []
    for field, right in truth.items():
        given = answer.get(field)
        if isinstance(right, dict) and isinstance(given, dict):
            found += [f"{field}.{mistake}" for mistake in differences(right, given)]
        elif given != right:
            found.append(f"{field} is {given}, not {right}")
    return found
