"""Converge's jobs done with other tools: `python -m bench.peers.NAME OUT FILE...`.

Each peer is a module of its own, so that its process holds only the library that it uses.
A `_told` peer is given the keys, formats and mappings. The others find them.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

from bench.scenario import Answer


def run_timed(peer: Callable[[list[Path], Path], Answer]) -> None:
    """Print the peer's answer and its time, which starts after all imports."""
    out, *files = map(Path, sys.argv[1:])
    started = time.perf_counter()
    answer = peer(files, out)
    print(json.dumps({**answer, "seconds": time.perf_counter() - started}))
