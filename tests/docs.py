"""Run every example in docs/api.md and in the playground against a real server."""

import argparse
import json
import os
import re
import secrets
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import ProxyHandler, Request, build_opener

ROOT = Path(__file__).resolve().parent.parent
MANUAL = ROOT / "docs/api.md"
SAMPLES = {
    "trades": "Trades",
    "settlements": "Settlements",
    "products": "Products",
    "pnl": "P&L",
    "reference-data": "Reference Data",
}
NODE = ["node", "--input-type=module"]
INTERPRETERS = {
    "sh": ["bash", "-euo", "pipefail", "-c"],
    "python": [sys.executable, "-c"],
    "js": [*NODE, "--experimental-websocket", "--eval"],
}
BROWSERS = ["chromium", "chromium-browser", "google-chrome"]
# An answer with nothing in one of these is of no use as an example.
NEVER_EMPTY = {"data", "entity", "nodes", "rows", "recordsByKey", "sources", "totalCount"}
TIMEOUT_SECONDS = 120

Check = tuple[str, Callable[[], None]]


class ExampleError(Exception):
    pass


@dataclass(frozen=True)
class Server:
    url: str
    folder: Path
    environment: dict[str, str]

    def run(self, *command: str) -> str:
        done = subprocess.run(
            command,
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=TIMEOUT_SECONDS,
        )
        if done.returncode != 0:
            raise ExampleError(f"status {done.returncode}\n{done.stdout}{done.stderr}")
        return done.stdout


@contextmanager
def serving(binary: Path, token: str | None) -> Iterator[Server]:
    """A server with the samples, and a folder that stands in for the checkout."""
    with TemporaryDirectory(prefix="converge-docs-") as scratch:
        folder = Path(scratch)
        (folder / "samples").symlink_to(ROOT / "samples")
        (folder / "converge").symlink_to(binary)
        # The caller's settings could lead the examples to a real server or database.
        environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("CONVERGE_") and not name.lower().endswith("_proxy")
        }
        environment["PATH"] = f"{folder}{os.pathsep}{environment['PATH']}"
        if token:
            environment["CONVERGE_TOKEN"] = token
        with subprocess.Popen(
            [binary, "serve", "--data", "data", "--port", "0", "--json"],
            cwd=folder,
            env={**environment, "CONVERGE_LOG": "converge=warn"},
            stdout=subprocess.PIPE,
        ) as process:
            try:
                assert process.stdout
                line = process.stdout.readline()
                if b'"url"' not in line:
                    sys.exit(f"The server did not start. {line.decode()}")
                url = json.loads(line)["url"]
                server = Server(url, folder, {**environment, "CONVERGE_SERVER": url})
                for sample, entity in SAMPLES.items():
                    where = ["--entity", entity, "--server", url]
                    server.run("converge", "load", f"samples/{sample}", *where)
                yield server
            finally:
                process.terminate()


def check_answer(value: object, name: str = "") -> None:
    if name in ("errors", "error") and value:
        raise ExampleError(json.dumps(value))
    if name in NEVER_EMPTY and not value:
        raise ExampleError(f"`{name}` is empty")
    if name == "state" and value != "SUCCEEDED":
        raise ExampleError(f"the job is {value}")
    if isinstance(value, dict):
        for key in sorted(value, key=lambda key: key != "errors"):
            check_answer(value[key], key)
    elif isinstance(value, list):
        for item in value:
            check_answer(item, name)


def check_block(server: Server, language: str, code: str) -> None:
    output = server.run(*INTERPRETERS[language], code)
    if not output.strip() or re.search(r"^0 |\bNone$", output, re.MULTILINE):
        raise ExampleError(f"an empty answer: {output!r}")
    for line in output.splitlines():
        if line.startswith(('{"', "[{")):
            check_answer(json.loads(line))


def manual_checks(server: Server) -> Iterator[Check]:
    text = MANUAL.read_text()
    helpers: dict[str, str] = {}
    for block in re.finditer(r"^```(\w*)\n(.*?)^```$", text, re.MULTILINE | re.DOTALL):
        language, code = block.groups()
        before = text[: block.start()]
        section = re.findall(r"^## (.*)", before, re.MULTILINE)[-1]
        if section == "Connect":
            helpers[language] = code
            continue
        line = before.count("\n") + 1
        code = helpers.get(language, "") + code
        yield f"api.md:{line} {section} ({language})", partial(check_block, server, language, code)


def check_error_codes() -> None:
    enum = (ROOT / "schema.graphql").read_text().split("enum ErrorCode {")[1].split("\n}")[0]
    codes = set(re.findall(r"^\s+([A-Z_]+)$", enum, re.MULTILINE))
    listed = set(re.findall(r"^\| `([A-Z_]+)` \|", MANUAL.read_text(), re.MULTILINE))
    if codes != listed:
        raise ExampleError(f"only one of the schema and the manual has {sorted(codes ^ listed)}")


def check_query(server: Server, example: dict[str, object]) -> None:
    body = json.dumps({"query": example["query"], "variables": example.get("variables")})
    if str(example["query"]).lstrip().startswith("mutation"):
        raise ExampleError("an example runs when it is chosen, so it must change nothing")
    request = Request(f"{server.url}/graphql", body.encode(), {"Content-Type": "application/json"})
    with build_opener(ProxyHandler({})).open(request, timeout=TIMEOUT_SECONDS) as response:
        check_answer(json.load(response))


def check_page(server: Server, browser: str) -> None:
    page = server.run(
        browser,
        "--headless",
        # The sandbox does not start as root or in most containers, and the page is our own.
        "--no-sandbox",
        "--disable-background-networking",
        "--disable-dev-shm-usage",
        f"--user-data-dir={server.folder / 'browser'}",
        "--virtual-time-budget=10000",
        "--dump-dom",
        f"{server.url}/graphql",
    )
    if "TRD410002</td>" not in page:
        raise ExampleError(f"the first trade is not in the result:\n{page}")


def playground_checks(server: Server) -> Iterator[Check]:
    source = (ROOT / "server/playground/examples.js").read_text()
    listing = server.run(*NODE, "--eval", f"{source}\nconsole.log(JSON.stringify(examples));")
    for example in json.loads(listing):
        yield f"playground: {example['title']}", partial(check_query, server, example)
    if browser := next(filter(shutil.which, BROWSERS), None):
        yield "playground: opens on a result", partial(check_page, server, browser)
    else:
        print("SKIPPED playground: opens on a result. Install Chromium to check it.")


def passes(title: str, check: Callable[[], None]) -> bool:
    try:
        check()
    except (ExampleError, OSError, subprocess.TimeoutExpired) as error:
        print(f"FAILED  {title}: {error}")
        return False
    print(f"ok      {title}")
    return True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, required=True, metavar="PATH")
    binary = parser.parse_args().binary.resolve()
    results = [passes("api.md lists every error code", check_error_codes)]
    # With a token, so that an example which forgets to send it fails.
    with serving(binary, secrets.token_hex()) as server:
        results += [passes(*check) for check in manual_checks(server)]
    with serving(binary, None) as server:
        results += [passes(*check) for check in playground_checks(server)]
    if not all(results):
        sys.exit(f"{results.count(False)} of {len(results)} checks failed.")


if __name__ == "__main__":
    main()
