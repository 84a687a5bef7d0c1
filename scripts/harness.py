"""Runs Ballast's real programs, on a database of their own, for the system tests and the benchmarks."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import grpc
import psycopg

from ballast.v1 import (
    allocation_service_pb2_grpc,
    job_service_pb2_grpc,
    market_data_service_pb2_grpc,
    model_service_pb2_grpc,
)

BIN = Path(os.environ["BALLAST_BIN"])


class Stack:
    """A private PostgreSQL, server and trainer. The caller's own BALLAST_ variables are ignored."""

    def __init__(self, home: Path, settings: dict[str, str]) -> None:
        self.home = home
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
        self.channel = grpc.insecure_channel(
            self.facts["server"], [("grpc.max_receive_message_length", -1), ("grpc.enable_http_proxy", 0)]
        )
        self.allocation = allocation_service_pb2_grpc.AllocationServiceStub(self.channel)
        self.jobs = job_service_pb2_grpc.JobServiceStub(self.channel)
        self.models = model_service_pb2_grpc.ModelServiceStub(self.channel)
        self.market = market_data_service_pb2_grpc.MarketDataServiceStub(self.channel)

    def attempt(self, *arguments: object) -> subprocess.CompletedProcess[str]:
        command = [str(BIN / "ballast"), *map(str, arguments)]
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

    def pid(self, name: str) -> int:
        return int((self.home / f"run/{name}.pid").read_text().split()[0])

    def spawn(self, name: str, *options: object) -> tuple[subprocess.Popen[bytes], list[str]]:
        """Starts another server or trainer on the same database. Returns it and the lines of its ready file."""
        stem = self.home / f"{name}-{len(self.extras)}"
        ready = stem.with_suffix(".ready")
        with stem.with_suffix(".log").open("w") as log:
            command = [str(BIN / f"ballast-{name}"), "--ready-file", str(ready), *map(str, options)]
            process = subprocess.Popen(
                command, env=self.environment | {"BALLAST_DATABASE_URL": self.database_url}, stderr=log
            )
        self.extras.append(process)
        wait_until(ready.exists)
        return process, ready.read_text().split()


@contextmanager
def running(*options: str, **settings: str) -> Iterator[Stack]:
    with tempfile.TemporaryDirectory(prefix="ballast stack ") as home:
        stack = Stack(Path(home), settings)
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
