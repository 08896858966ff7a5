"""Converge's jobs done with other tools: `python -m bench.peers.NAME OUT FILE... [FLAG...]`.

Each peer is a module of its own, so that its process holds only the library that it uses.
A `_told` peer is given the keys, formats and mappings. The others find them.
"""

import argparse
import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from bench.scenario import Answer


@dataclass(frozen=True)
class Task:
    out: Path
    files: list[Path]
    key: list[str]
    repeats: bool
    encoding: str | None


def run_timed(peer: Callable[[Task], Answer]) -> None:
    """Print the peer's answer and its time, which starts after all imports."""
    parser = argparse.ArgumentParser()
    parser.add_argument("out", type=Path)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--key", action="append", default=[], help="a column of the key")
    parser.add_argument("--repeats", action="store_true", help="the key repeats in every file")
    parser.add_argument("--encoding", help="if it is not UTF-8")
    task = Task(**vars(parser.parse_args()))
    if task.files[0].suffix == ".xlsx":
        # Only here, because they would add to every other peer's memory.
        for reader in ("polars", "fastexcel"):
            import_module(reader)
    started = time.perf_counter()
    answer = peer(task)
    print(json.dumps({**answer, "seconds": time.perf_counter() - started}))
