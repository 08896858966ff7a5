"""Run a command in a process of its own, and measure it."""

import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]

# ru_maxrss is in bytes on macOS and in kibibytes elsewhere.
MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024


class BenchError(Exception):
    """A process failed or gave a wrong answer, so the run's figures mean nothing."""


@dataclass(frozen=True)
class Finished:
    output: str
    seconds: float
    peak_bytes: int


def expect(what: str, given: object, right: object) -> None:
    if given != right:
        raise BenchError(f"{what} is {given}, not {right}")


def progress(step: str) -> None:
    print(step, file=sys.stderr)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="converge-bench-") as scratch:
        yield Path(scratch)


@contextmanager
def generated(module: str, rows: int, seed: int, *flags: str) -> Iterator[Path]:
    """A folder that holds one generator's files for as long as the block lasts."""
    with scratch_folder() as folder:
        progress(f"  Generating {rows:,} rows")
        run(python_module(f"bench.{module}", folder, f"--rows={rows}", f"--seed={seed}", *flags))
        yield folder


def python_module(module: str, *arguments: str | Path) -> Command:
    return [sys.executable, "-m", module, *arguments]


def run(command: Command) -> Finished:
    """Run to the end, and raise if the command fails.

    Linux starts a child's peak memory at its parent's, so the calling process must stay small:
    it imports no data library and leaves all work on tables to children.
    """
    # Files, unlike pipes, cannot fill up and stall the child while this process waits.
    with tempfile.TemporaryFile("w+") as stdout, tempfile.TemporaryFile("w+") as stderr:
        started = time.perf_counter()
        with subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr
        ) as child:
            _, status, usage = os.wait4(child.pid, 0)
            seconds = time.perf_counter() - started
            child.returncode = os.waitstatus_to_exitcode(status)
        stdout.seek(0)
        stderr.seek(0)
        output = stdout.read()
        # `converge compare` prints its answer and exits with 1 when the files differ.
        if child.returncode != 0 and not (child.returncode == 1 and output):
            raise BenchError(
                f"{shlex.join(map(str, command))} ended with status {child.returncode}\n"
                + stderr.read()
            )
    return Finished(output, seconds, usage.ru_maxrss * MAXRSS_UNIT)
