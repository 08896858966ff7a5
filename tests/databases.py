"""Throw-away servers on loopback, for the tests and the benchmark.

Starts one server with its data in FOLDER, prints {"port": ..., "pid": ...} once it accepts
connections, and stops it when standard input closes or on SIGTERM.
"""

import argparse
import json
import os
import pwd
import shutil
import signal
import socket
import stat
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

DATABASE = "bank"
USER = "tester"
# Holds what breaks a URL or a string literal that was put together without escaping.
PASSWORD = "p@ss w'rd/1"
HOST = "127.0.0.1"
CONNECTIONS = 300
# Spark takes a minute to start on two busy cores.
PATIENCE_SECONDS = 300

HIVE_TABLES = f"""
CREATE DATABASE {DATABASE};
CREATE TABLE {DATABASE}.trades (
    id int, book string, amount decimal(18,2), dealt timestamp, settled date, done boolean
) USING parquet;
INSERT INTO {DATABASE}.trades VALUES
    (1, 'LDN', 10.50, TIMESTAMP '2025-03-01 10:00:00Z', DATE '2025-03-03', true),
    (2, '', 0.10, TIMESTAMP '2025-07-01 23:30:00.123456Z', NULL, false),
    (3, NULL, NULL, NULL, NULL, NULL);
"""


class StartError(Exception):
    """A server could not be set up."""


@dataclass(frozen=True)
class Server:
    port: int
    pid: int


@dataclass(frozen=True)
class Runner:
    """Runs a server's programs in one folder, as one user, with their output in one log."""

    folder: Path
    user: pwd.struct_passwd | None = None
    variables: Mapping[str, str] = field(default_factory=dict)

    @contextmanager
    def start(
        self, command: Sequence[str], stop: signal.Signals = signal.SIGKILL
    ) -> Iterator[subprocess.Popen[bytes]]:
        # These could lead a client to a real database.
        foreign = ("PG", "MYSQL_", "MARIADB_", "SPARK_", "HADOOP_", "HIVE_")
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(foreign)}
        with (self.folder / "server.log").open("ab") as log:
            process = subprocess.Popen(
                [program(command[0]), *command[1:]],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=self.folder,
                env={**inherited, **self.variables},
                user=self.user.pw_uid if self.user else None,
                group=self.user.pw_gid if self.user else None,
                extra_groups=[] if self.user else None,
            )
        try:
            yield process
        finally:
            process.send_signal(stop)
            try:
                process.wait(10)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()

    def succeeds(self, *command: str) -> bool:
        with self.start(command) as process:
            return process.wait(PATIENCE_SECONDS) == 0

    def run(self, *command: str) -> None:
        if not self.succeeds(*command):
            raise self.failure(f"{command[0]} failed")

    def wait_until(self, is_ready: Callable[[], bool], server: subprocess.Popen[bytes]) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not is_ready():
            if server.poll() is not None:
                raise self.failure("The server stopped as it started")
            if time.monotonic() > deadline:
                raise self.failure(f"The server was not ready after {PATIENCE_SECONDS} s")
            time.sleep(0.05)

    def failure(self, what: str) -> StartError:
        lines = (self.folder / "server.log").read_text(errors="replace").splitlines()
        return StartError("\n".join([f"{what}. Its log ends:", *lines[-30:]]))


def program(name: str) -> str:
    if path := shutil.which(name):
        return path
    raise StartError(f"{name} is not on the PATH. scripts/test installs it.")


def free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        return int(listener.getsockname()[1])


def is_listening(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex((HOST, port)) == 0


def new_folder(folder: Path, name: str) -> Path:
    path = folder.resolve() / name
    if path.exists():
        raise StartError(f"{path} already exists. Give each server an empty folder.")
    path.mkdir(parents=True)
    return path


@contextmanager
def unprivileged(home: Path) -> Iterator[Runner]:
    """Hands `home` to nobody when run as root, or a temporary folder if nobody cannot reach it."""
    if os.geteuid() != 0:
        yield Runner(home)
        return
    nobody = pwd.getpwnam("nobody")
    home.parent.chmod(home.parent.stat().st_mode | stat.S_IXOTH)
    with ExitStack() as stack:
        if not all(parent.stat().st_mode & stat.S_IXOTH for parent in home.parents):
            home = Path(stack.enter_context(TemporaryDirectory(dir="/tmp")))
        os.chown(home, nobody.pw_uid, nobody.pw_gid)
        yield Runner(home, nobody)


def certify(folder: Path, owner: Runner) -> Path:
    """Writes an authority to ca.pem, and gives a key with a certificate of it for localhost."""
    import trustme

    authority, identity = trustme.CA(), owner.folder / "identity.pem"
    authority.cert_pem.write_to_path(folder / "ca.pem")
    authority.issue_cert("localhost").private_key_and_cert_chain_pem.write_to_path(identity)
    identity.chmod(0o600)
    if owner.user:
        os.chown(identity, owner.user.pw_uid, owner.user.pw_gid)
    return identity


@contextmanager
def postgres(folder: Path, *, tls: bool = False) -> Iterator[Server]:
    with unprivileged(new_folder(folder, "postgres")) as owner:
        secret = owner.folder / "password"
        secret.write_text(PASSWORD)
        secret.chmod(0o644)
        owner.run(
            *("initdb", "--pgdata=data", "--no-sync", "--encoding=UTF8", "--locale=C"),
            *(f"--username={USER}", f"--pwfile={secret}", "--auth=scram-sha-256"),
        )
        port = free_port()
        settings = {
            "listen_addresses": HOST,
            "port": port,
            "unix_socket_directories": "",
            "max_connections": CONNECTIONS,
            "shared_buffers": "32MB",
            "fsync": "off",
            "synchronous_commit": "off",
            "full_page_writes": "off",
        }
        if tls:
            identity = certify(folder, owner)
            settings |= {"ssl": "on", "ssl_cert_file": identity, "ssl_key_file": identity}
        command = ["postgres", "-D", "data", *(f"--{k}={v}" for k, v in settings.items())]
        client = Runner(owner.folder, variables={"PGPASSWORD": PASSWORD})
        psql = ("psql", "-X", "-h", HOST, "-p", str(port), "-U", USER, "-d", "postgres", "-c")
        # SIGQUIT is as quick as SIGKILL, and also frees the shared memory.
        with owner.start(command, stop=signal.SIGQUIT) as server:
            owner.wait_until(lambda: client.succeeds(*psql, f"CREATE DATABASE {DATABASE}"), server)
            yield Server(port, server.pid)


def mysql_options(home: Path) -> list[str]:
    """Those that MariaDB shares."""
    return [
        *("--no-defaults", f"--datadir={home / 'data'}", "--skip-name-resolve"),
        # Servers that share a temporary folder delete each other's tables as they start.
        f"--tmpdir={home}",
        *("--innodb-buffer-pool-size=32M", "--innodb-flush-log-at-trx-commit=0"),
        *("--innodb-doublewrite=0", "--innodb-use-native-aio=0", "--key-buffer-size=1M"),
        *(["--user=root"] if os.geteuid() == 0 else []),
    ]


def serving_options(home: Path, port: int) -> list[str]:
    quoted = PASSWORD.replace("'", "''")
    (home / "init.sql").write_text(
        f"CREATE DATABASE {DATABASE} CHARACTER SET utf8mb4;\n"
        f"CREATE USER {USER} IDENTIFIED BY '{quoted}';\n"
        f"GRANT ALL ON *.* TO {USER} WITH GRANT OPTION;\n"
    )
    return [
        *(f"--bind-address={HOST}", f"--port={port}"),
        # Relative, because the path of a socket may have only about 100 characters.
        "--socket=server.sock",
        *(f"--max-connections={CONNECTIONS}", f"--init-file={home / 'init.sql'}"),
    ]


@contextmanager
def mariadb(folder: Path) -> Iterator[Server]:
    home = new_folder(folder, "mariadb")
    runner, port = Runner(home, variables={"MYSQL_PWD": PASSWORD}), free_port()
    options = [*mysql_options(home), "--innodb-log-file-size=8M", "--debug-no-sync"]
    options.append("--aria-pagecache-buffer-size=8M")
    # It would look in /usr, wherever it was unpacked.
    base = Path(program("mariadb-install-db")).resolve().parents[1]
    runner.run("mariadb-install-db", *options, f"--basedir={base}", "--skip-test-db")
    command = ["mariadbd", *options, *serving_options(home, port)]
    client = ("mariadb", "--no-defaults", "-h", HOST, "-P", str(port), "-u", USER, DATABASE)
    with runner.start(command) as server:
        runner.wait_until(lambda: runner.succeeds(*client, "-e", "SELECT 1"), server)
        yield Server(port, server.pid)


@contextmanager
def mysql(folder: Path) -> Iterator[Server]:
    """Its user has MySQL's default way to log in, and has not used it yet."""
    home = new_folder(folder, "mysql")
    runner, port = Runner(home), free_port()
    options = [*mysql_options(home), "--mysqlx=off", "--performance-schema=off", "--skip-log-bin"]
    runner.run("mysqld", *options, "--initialize-insecure")
    with runner.start(["mysqld", *options, *serving_options(home, port)]) as server:
        log = home / "server.log"
        runner.wait_until(lambda: "ready for connections" in log.read_text(), server)
        yield Server(port, server.pid)


@contextmanager
def mongodb(folder: Path) -> Iterator[Server]:
    """It asks for a login, and has no user yet. The first can be made from this machine."""
    runner, port = Runner(new_folder(folder, "mongodb")), free_port()
    command = ["mongod", "--auth", "--dbpath=.", "--nounixsocket", f"--bind_ip={HOST}"]
    with runner.start([*command, f"--port={port}"]) as server:
        runner.wait_until(lambda: is_listening(port), server)
        yield Server(port, server.pid)


@contextmanager
def smtp(folder: Path) -> Iterator[Server]:
    """Runs in this process. See smtp_receiver.py for the files in `folder`."""
    # Imported here, so that the other servers need only the standard library.
    from smtp_receiver import receiver

    port = free_port()
    with receiver(folder, HOST, port, USER, PASSWORD):
        yield Server(port, os.getpid())


@contextmanager
def hive(folder: Path) -> Iterator[Server]:
    """Spark's Thrift server. It speaks SASL PLAIN, and accepts any user and password."""
    home = new_folder(folder, "hive")
    (home / "tables.sql").write_text(HIVE_TABLES)
    # Spark's scripts find its jars through the Python that pyspark is installed in.
    python = Path(program("spark-submit")).with_name("python")
    runner = Runner(home, variables={"PYSPARK_DRIVER_PYTHON": str(python), "SPARK_LOCAL_IP": HOST})
    port = free_port()
    spark_settings = {
        "spark.ui.enabled": "false",
        "spark.driver.host": HOST,
        "spark.driver.bindAddress": HOST,
        "spark.driver.extraJavaOptions": f'-XX:TieredStopAtLevel=1 "-Djava.io.tmpdir={home}"',
        "spark.sql.catalogImplementation": "in-memory",
        "spark.sql.shuffle.partitions": 1,
    }
    hive_settings = {
        "hive.server2.thrift.bind.host": HOST,
        "hive.server2.thrift.port": port,
        "hive.exec.scratchdir": home / "scratch",
    }
    command = [
        *("spark-submit", "--master", "local[1]"),
        *(word for k, v in spark_settings.items() for word in ("--conf", f"{k}={v}")),
        *("--class", "org.apache.spark.sql.hive.thriftserver.HiveThriftServer2", "spark-internal"),
        *(word for k, v in hive_settings.items() for word in ("--hiveconf", f"{k}={v}")),
    ]
    with runner.start(command) as server:
        runner.wait_until(lambda: is_listening(port), server)
        runner.run("beeline", "-u", f"jdbc:hive2://{HOST}:{port}", "-n", USER, "-f", "tables.sql")
        yield Server(port, server.pid)


SERVERS: dict[str, Callable[[Path], AbstractContextManager[Server]]] = {
    "postgres": postgres,
    "postgres-tls": partial(postgres, tls=True),
    "mariadb": mariadb,
    "mysql": mysql,
    "mongodb": mongodb,
    "smtp": smtp,
    "hive": hive,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=SERVERS)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        with SERVERS[options.kind](options.folder) as server:
            print(json.dumps(asdict(server)), flush=True)
            sys.stdin.buffer.read()
    except StartError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
