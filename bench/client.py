"""Start a server of the benchmark's own, and time requests to it."""

import json
import os
import shutil
import subprocess
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from itertools import chain
from pathlib import Path

from bench.process import BenchError, expect
from bench.scenario import Answer

# Other settings could point the server at a real database, or make it ask for a token.
KEPT_SETTINGS = {"CONVERGE_MONGOD", "CONVERGE_THREADS", "CONVERGE_MEMORY_LIMIT"}
BLOCK_BYTES = 1 << 20

# What to ask of a mutation's job, for `succeeded`.
FINISHED = "finished(timeout: 600) { state error { message } }"


def succeeded(reply: tuple[Answer, float]) -> float:
    """The seconds that a job took."""
    job, seconds = reply
    if job["finished"]["state"] != "SUCCEEDED":
        raise BenchError(f"a job did not succeed: {job['finished']}")
    return seconds


class Client:
    def __init__(self, url: str) -> None:
        self.url = url
        self.connection = HTTPConnection(url.removeprefix("http://"), timeout=600)

    def ask(self, query: str, **variables: object) -> tuple[Answer, float]:
        """The one field of the answer, and the seconds until its last byte came."""
        body = json.dumps({"query": query, "variables": variables}).encode()
        return self.post(body, "application/json")

    def upload(self, query: str, file: Path, **variables: object) -> tuple[Answer, float]:
        """The same, with a file as the variable `file`."""
        boundary = uuid.uuid4().hex
        parts = {
            'name="operations"': json.dumps(
                {"query": query, "variables": {**variables, "file": None}}
            ),
            'name="map"': '{"0": ["variables.file"]}',
            f'name="0"; filename="{file.name}"': "",
        }
        head = "\r\n".join(
            f"--{boundary}\r\nContent-Disposition: form-data; {name}\r\n\r\n{part}"
            for name, part in parts.items()
        )
        with file.open("rb") as content:
            blocks = iter(lambda: content.read(BLOCK_BYTES), b"")
            body = chain([head.encode()], blocks, [f"\r\n--{boundary}--\r\n".encode()])
            return self.post(body, f"multipart/form-data; boundary={boundary}")

    def post(self, body: bytes | Iterable[bytes], kind: str) -> tuple[Answer, float]:
        started = time.perf_counter()
        headers = {"Content-Type": kind, "GraphQL-Preflight": "1"}
        self.connection.request("POST", "/graphql", body, headers)
        text = self.connection.getresponse().read()
        seconds = time.perf_counter() - started
        answer = json.loads(text)
        if "errors" in answer:
            raise BenchError(f"the server said: {answer['errors'][0]['message']}")
        (field,) = answer["data"].values()
        return field or {}, seconds

    def download(self, path: str, file: Path) -> float:
        started = time.perf_counter()
        self.connection.request("GET", path)
        response = self.connection.getresponse()
        with file.open("wb") as saved:
            shutil.copyfileobj(response, saved, BLOCK_BYTES)
        expect(f"the status of {path}", response.status, 200)
        return time.perf_counter() - started

    def close(self) -> None:
        self.connection.close()


@contextmanager
def serving(binary: Path, folder: Path) -> Iterator[Client]:
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("CONVERGE_") or name in KEPT_SETTINGS
    }
    with subprocess.Popen(
        [binary, "serve", "--data", folder / "data", "--port", "0", "--json"],
        cwd=folder,
        env={**environment, "CONVERGE_LOG": "converge=warn"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
    ) as server:
        try:
            assert server.stdout
            line = server.stdout.readline()
            ready = json.loads(line) if line else {}
            if "url" not in ready:
                raise BenchError(f"the server did not start. {line.decode()}")
            with closing(Client(ready["url"])) as client:
                yield client
        finally:
            server.terminate()
