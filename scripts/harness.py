"""Runs Ballast's real programs, on a database of their own, for the system tests and the benchmarks."""

import json
import os
import subprocess
import tempfile
import time
import urllib.request
from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import grpc
import psycopg

from ballast.v1 import (
    allocation_service_pb2_grpc,
    job_service_pb2_grpc,
    market_data_service_pb2_grpc,
    model_service_pb2_grpc,
    operations_service_pb2_grpc,
)

BIN = Path(os.environ["BALLAST_BIN"])


# How many times their usual number of cases the seeded tests try.
EFFORT = int(os.environ.get("BALLAST_TEST_EFFORT", "1"))


class Bearer(grpc.UnaryUnaryClientInterceptor, grpc.UnaryStreamClientInterceptor, grpc.StreamUnaryClientInterceptor):
    """Adds a token to every call."""

    def __init__(self, token: str) -> None:
        self.metadata = [("authorization", f"Bearer {token}")]

    def intercept_unary_unary(self, proceed: Any, details: Any, request: Any) -> Any:
        return proceed(SimpleNamespace(method=details.method, timeout=details.timeout, metadata=self.metadata), request)

    intercept_unary_stream = intercept_stream_unary = intercept_unary_unary


class Client:
    """Every service of one server."""

    def connect(self, address: str, token: str) -> "Client":
        options = [
            ("grpc.max_receive_message_length", -1),
            ("grpc.enable_http_proxy", 0),
            ("grpc.max_reconnect_backoff_ms", 200),
        ]
        self.bare_channel = grpc.insecure_channel(address, options)
        self.channel = grpc.intercept_channel(self.bare_channel, Bearer(token)) if token else self.bare_channel
        self.allocation = allocation_service_pb2_grpc.AllocationServiceStub(self.channel)
        self.jobs = job_service_pb2_grpc.JobServiceStub(self.channel)
        self.models = model_service_pb2_grpc.ModelServiceStub(self.channel)
        self.market = market_data_service_pb2_grpc.MarketDataServiceStub(self.channel)
        self.operations = operations_service_pb2_grpc.OperationsServiceStub(self.channel)
        return self

    def ready(self) -> bool:
        return self.bare_channel.unary_unary("/grpc.health.v1.Health/Check")(b"") == b"\x08\x01"


class Stack(Client):
    """A private PostgreSQL, server and trainer. The caller's own BALLAST_ variables are ignored."""

    def __init__(self, home: Path, settings: dict[str, str], binaries: Path = BIN) -> None:
        self.home = home
        self.binaries = binaries
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith("BALLAST_")}
        self.environment |= {
            "BALLAST_HOME": str(home),
            "BALLAST_LISTEN": "127.0.0.1:0",
            "BALLAST_METRICS_LISTEN": "127.0.0.1:0",
        }
        self.environment |= settings
        self.extras: list[subprocess.Popen[bytes]] = []

    def up(self, *options: str) -> None:
        self.facts = self.json("up", *options)
        if "--database-only" not in options:
            self.connect(self.facts["server"], self.token)

    def attempt(self, *arguments: object) -> subprocess.CompletedProcess[str]:
        command = [str(self.binaries / "ballast"), *map(str, arguments)]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True, timeout=3600, check=False)

    def run(self, *arguments: object) -> str:
        result = self.attempt(*arguments)
        if result.returncode != 0:
            raise RuntimeError(f"ballast {arguments[0]} failed: {result.stderr}")
        return result.stdout

    def json(self, *arguments: object) -> Any:
        return json.loads(self.run("--json", *arguments))

    def train(self, algorithm: str, *options: object, **settings: object) -> Any:
        """Returns the finished job's model."""
        assignments = [word for key, value in settings.items() for word in ("--set", f"{key}={value}")]
        return self.json("train", "--algorithm", algorithm, *options, *assignments, "--wait")["model"]

    @property
    def database_url(self) -> str:
        return (self.home / "run/database-url").read_text().strip()

    def sql(self, query: str, *values: object) -> list[Any]:
        with psycopg.connect(self.database_url, autocommit=True) as connection:
            cursor = connection.execute(query, values or None)
            return cursor.fetchall() if cursor.description else []

    def back_up(self, file: Path) -> None:
        """Writes the whole database as SQL."""
        subprocess.run(["pg_dump", "--no-owner", "--no-privileges", "--file", file, self.database_url], check=True)

    def restore(self, file: Path) -> None:
        """Loads a backup into a stack that was started with --database-only."""
        command = ["psql", "--no-psqlrc", "--single-transaction", "--set=ON_ERROR_STOP=1", f"--file={file}"]
        subprocess.run([*command, self.database_url], stdout=subprocess.DEVNULL, check=True)

    def pid(self, name: str) -> int:
        return int((self.home / f"run/{name}.pid").read_text().split()[0])

    @property
    def token(self) -> str:
        return (self.home / "run/token").read_text().strip()

    def metrics(self, address: str = "") -> str:
        password = (self.home / "run/metrics-password").read_bytes().strip()
        request = urllib.request.Request(
            f"http://{address}/metrics" if address else self.facts["metrics"],
            headers={"Authorization": "Basic " + b64encode(b"any:" + password).decode()},
        )
        return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request).read().decode()

    def spawn(self, name: str, *options: object) -> tuple[subprocess.Popen[bytes], list[str]]:
        """Starts another server or trainer on the same database. Returns it and the lines of its ready file."""
        stem = self.home / f"{name}-{len(self.extras)}"
        ready = stem.with_suffix(".ready")
        shared = {
            "BALLAST_DATABASE_URL": self.database_url,
            "BALLAST_METRICS_PASSWORD_FILE": str(self.home / "run/metrics-password"),
        }
        with stem.with_suffix(".log").open("w") as log:
            command = [str(self.binaries / f"ballast-{name}"), "--ready-file", str(ready), *map(str, options)]
            process = subprocess.Popen(command, env=self.environment | shared, stderr=log)
        self.extras.append(process)
        wait_until(lambda: ready.exists() or process.poll() is not None)
        if not ready.exists():
            raise RuntimeError(stem.with_suffix(".log").read_text())
        return process, ready.read_text().split()


@contextmanager
def running(*options: str, binaries: Path = BIN, **settings: str) -> Iterator[Stack]:
    with tempfile.TemporaryDirectory(prefix="ballast stack ") as home:
        stack = Stack(Path(home), settings, binaries)
        try:
            stack.up(*options)
            yield stack
        finally:
            for process in stack.extras:
                process.kill()
                process.wait()
            stack.run("down")


def wait_until(condition: Callable[[], object], seconds: float = 180) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("the condition never came true")
        time.sleep(0.02)
