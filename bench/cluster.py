"""Time each job on a scheduler and two executors on this machine, beside the same job alone."""

import json
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from bench.contest import Contest, middle
from bench.jobs import Job
from bench.options import Options
from bench.process import BenchError, generated, progress, scratch_folder
from bench.scale import JOBS

EXECUTORS = 2
PATIENCE_SECONDS = 30


@dataclass(frozen=True)
class Cluster:
    flags: tuple[str, ...]
    log: Path

    def tasks(self) -> list[int]:
        """The bytes that each task so far has written for the next stage, or for the caller."""
        lines = map(json.loads, self.log.read_text().splitlines())
        return [line["bytes"] for line in lines if line["message"] == "task done"]


@contextmanager
def started(binary: Path) -> Iterator[Cluster]:
    with scratch_folder() as folder, ExitStack() as stack:
        log = stack.enter_context((folder / "log").open("a"))

        def node(*arguments: str) -> subprocess.Popen[bytes]:
            command = [str(binary), "cluster", *arguments, "--json", "--temp-dir", str(folder)]
            process = stack.enter_context(
                subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log)
            )
            stack.callback(process.kill)
            return process

        output = node("scheduler", "--port=0").stdout
        if not (announced := output and output.readline()):
            raise BenchError("no scheduler started. The binary needs `--features cluster`")
        url = json.loads(announced)["url"]
        for _ in range(EXECUTORS):
            node("executor", "--threads=1", f"--scheduler={url}")
        await_executors(url)
        yield Cluster((f"--cluster={url}", f"--exchange={folder.as_uri()}"), folder / "log")


def await_executors(url: str) -> None:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with suppress(OSError), direct.open(f"{url}/readyz") as answer:
            if f"{EXECUTORS} executors" in answer.read().decode():
                return
        time.sleep(0.1)
    raise BenchError("the executors did not join the scheduler")


def line(job: Job, rows: int, folder: Path, cluster: Cluster, options: Options) -> str:
    alone = Contest(job, folder, options.binary)
    # At either size, whole files and tables are sent, and samples are not.
    sent = replace(alone, job=replace(job, flags=(*cluster.flags, f"--cluster-rows={rows // 4}")))
    before = len(cluster.tasks())
    rounds = [(alone.time_once(), sent.time_once()) for _ in range(options.runs)]
    here, there = (middle(timings).seconds for timings in zip(*rounds, strict=True))
    tasks = cluster.tasks()[before:]
    return (
        f"| {job.title} | {rows:,} | {here:.2f} | {there:.2f} | {there / here:.1f} "
        f"| {len(tasks) // options.runs} | {sum(tasks) / options.runs / rows:.0f} |"
    )


def measure(options: Options) -> Iterator[str]:
    yield "| job | rows | seconds alone | on the cluster | ratio | tasks | bytes shuffled per row |"
    yield "|---|--:|--:|--:|--:|--:|--:|"
    with started(options.binary) as cluster:
        for (generator, *flags), jobs in JOBS.items():
            for rows in (max(options.rows) // 5, max(options.rows)):
                with generated(generator, rows, options.seed, *flags) as folder:
                    for job in (job for job in jobs if job.writes_master or job.writes_tables):
                        progress(f"  {job.title}")
                        yield line(job, rows, folder, cluster, options)
    yield ""
    yield "- All four processes share this machine, and exchange tables through a folder."
