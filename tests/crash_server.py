"""A `converge serve` process that can be killed and started again, and a client for it."""

import fcntl
import json
import os
import shutil
import signal
import subprocess
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

PATIENCE_SECONDS = 120
BOUNDARY = "crash-test-boundary"
# An upload trickles in, as over a network, so that a kill can land inside it.
PIECES = 8
PAUSE_SECONDS = 0.01


class BrokenError(Exception):
    """The server did not keep a promise."""


def expect(holds: bool, otherwise: str) -> None:
    if not holds:
        raise BrokenError(otherwise)


def environment() -> dict[str, str]:
    """The caller's, without settings that could lead the server to a real database."""
    return {name: value for name, value in os.environ.items() if not name.startswith("CONVERGE_")}


class Server:
    def __init__(self, binary: Path, folder: Path) -> None:
        self.binary = binary
        self.folder = folder
        self.data = folder / "data"
        self.starts = 0
        self.process: subprocess.Popen[bytes] | None = None
        self.address = ""
        self.is_receiving = False

    @property
    def log(self) -> Path:
        return self.folder / f"server-{self.starts}.log"

    def start(self) -> None:
        self.starts += 1
        command = [str(self.binary), "serve", "--data", str(self.data), "--port", "0", "--json"]
        # The collector runs all along, so that it has every chance to take a file that is needed.
        command += ["--collect-every", "2s"]
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(
                command, stdout=subprocess.PIPE, stderr=log, env=environment(), cwd=self.folder
            )
        assert self.process.stdout
        with self.process.stdout as output:
            answer = json.loads(output.readline() or "{}")
        expect("url" in answer, f"the server did not start: {answer} {self.log.read_text()}")
        self.address = urlsplit(answer["url"]).netloc

    def kill(self) -> None:
        assert self.process
        expect(self.process.poll() is None, "the server stopped by itself")
        self.process.kill()
        self.process.wait()

    def kill_mongod(self) -> None:
        if pid := self._mongod():
            os.kill(pid, signal.SIGKILL)
        while self._mongod():
            time.sleep(0.01)

    def stop(self) -> None:
        if self.process:
            self.process.terminate()
            try:
                self.process.wait(PATIENCE_SECONDS)
            except subprocess.TimeoutExpired:
                self.kill()
        self.kill_mongod()

    def _mongod(self) -> int | None:
        """The id in the lock file counts only while the lock is held: it could have been reused."""
        try:
            with (self.data / "converge-mongodb/db/mongod.lock").open() as lock:
                try:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    return int(lock.read() or 0)
        except FileNotFoundError:
            pass
        return None

    def empty_cache(self) -> None:
        shutil.rmtree(self.data / "converge-cache")

    def interrupted_jobs(self) -> set[str]:
        """Those that the log shows as started and not as ended."""
        running: set[str] = set()
        # The kill can cut the last line short.
        for entry in map(json.loads, self.log.read_text().split("\n")[:-1]):
            if entry["message"] == "job started":
                running.add(entry["job"])
            elif "job" in entry:
                running.discard(entry["job"])
        return running

    def download(self, path: str) -> bytes:
        return self._request("GET", path, None, {})

    def ask(self, query: str, **variables: object) -> Any:
        """The value of the operation's one field."""
        body = json.dumps({"query": query, "variables": variables}).encode()
        return self._post([body], {"Content-Type": "application/json"})

    def upload(self, query: str, name: str, content: bytes, **variables: object) -> Any:
        """The same, with a file as the variable `$file`."""
        operations = {"query": query, "variables": {**variables, "file": None}}
        parts = [
            ('name="operations"', json.dumps(operations).encode()),
            ('name="map"', b'{"0": ["variables.file"]}'),
            (f'name="0"; filename="{name}"', content),
        ]
        body = b"".join(
            f"--{BOUNDARY}\r\nContent-Disposition: form-data; {label}\r\n\r\n".encode()
            + part
            + b"\r\n"
            for label, part in parts
        )
        headers = {
            "Content-Type": f"multipart/form-data; boundary={BOUNDARY}",
            "GraphQL-Preflight": "1",
        }
        self.is_receiving = True
        try:
            return self._post(trickle(body + f"--{BOUNDARY}--\r\n".encode()), headers)
        finally:
            self.is_receiving = False

    def _post(self, body: Iterable[bytes], headers: dict[str, str]) -> Any:
        answer = json.loads(self._request("POST", "/graphql", body, headers))
        expect("errors" not in answer, f"the server answered {answer.get('errors')}")
        return next(iter(answer["data"].values()))

    def _request(
        self, method: str, path: str, body: Iterable[bytes] | None, headers: dict[str, str]
    ) -> bytes:
        with closing(HTTPConnection(self.address, timeout=PATIENCE_SECONDS)) as connection:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            content = response.read()
        expect(response.status == 200, f"{method} {path} gave {response.status}: {content[:300]!r}")
        return content


def trickle(body: bytes) -> Iterator[bytes]:
    size = len(body) // PIECES + 1
    for start in range(0, len(body), size):
        time.sleep(PAUSE_SECONDS)
        yield body[start : start + size]
