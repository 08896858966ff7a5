"""Many clients read pages of a sorted query at once, each as fast as it is answered.

They share the machine with the server, so they speak just enough HTTP and parse no JSON.
"""

import asyncio
import json
import random
import re
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from urllib.parse import urlsplit

from bench.api.reading import PAGE, SORTED, Pages
from bench.api.trial import PAGE_SIZE, TRADES, Measure, Trial
from bench.process import BenchError

CLIENTS = 32
PROCESSES = 4
# For each of --runs.
SECONDS = 2
# For every process to start and connect.
LEAD_SECONDS = 1
LENGTH = re.compile(rb"content-length: (\d+)", re.IGNORECASE)


@dataclass(frozen=True)
class Crowd:
    url: str
    records: int
    # By the wall clock, which the processes share.
    starts: float
    ends: float

    def request(self, offset: int) -> bytes:
        variables = {"name": TRADES, "first": PAGE_SIZE, "offset": offset, **SORTED}
        body = json.dumps({"query": PAGE, "variables": variables})
        return (
            f"POST /graphql HTTP/1.1\r\nHost: {urlsplit(self.url).netloc}\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}"
        ).encode()

    async def client(self, seed: int) -> list[float]:
        address, rng, times = urlsplit(self.url), random.Random(seed), []
        reader, writer = await asyncio.open_connection(address.hostname, address.port)
        await asyncio.sleep(self.starts - time.time())
        while time.time() < self.ends:
            request = self.request(rng.randrange(self.records - PAGE_SIZE))
            started = time.perf_counter()
            writer.write(request)
            head = await reader.readuntil(b"\r\n\r\n")
            length = LENGTH.search(head)
            body = await reader.readexactly(int(length[1])) if length else b""
            times.append(time.perf_counter() - started)
            if body.count(b'"values"') != PAGE_SIZE:
                raise BenchError(f"a page is not full: {head + body[:200]!r}")
        writer.close()
        return times

    def clients(self, seeds: range) -> list[float]:
        async def together() -> list[list[float]]:
            return await asyncio.gather(*map(self.client, seeds))

        return [seconds for times in asyncio.run(together()) for seconds in times]


def measures(trial: Trial) -> Iterator[Measure]:
    records = Pages(trial, SORTED, trial.records).matches
    starts = time.time() + LEAD_SECONDS
    crowd = Crowd(trial.client.url, records, starts, starts + SECONDS * trial.runs)
    shares = (range(trial.seed + n, trial.seed + CLIENTS, PROCESSES) for n in range(PROCESSES))
    with ProcessPoolExecutor(PROCESSES) as pool:
        times = [seconds for share in pool.map(crowd.clients, shares) for seconds in share]
        rate = len(times) / (time.time() - starts)
    yield Measure(f"Later page, sorted, by {CLIENTS} clients at once", times, per_second=rate)
