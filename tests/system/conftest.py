import os
import signal
from importlib import import_module
from pathlib import Path

import grpc
import pytest

from ballast.v1.rebalance_pb2 import RebalanceRequest
from harness import running, wait_until

TEN = ",".join(f"SIM{i:02}" for i in range(1, 11))
LAST = "2023-12-29"
ROOT = Path(__file__).parents[2]
TOOLS = ROOT / ".env/tools/bin"


def simple(**fields):
    """A request that needs no model."""
    return RebalanceRequest(**{"assets": TEN.split(","), "as_of": LAST, "strategy": "equal-risk"} | fields)


def code_of(call, *arguments, **options):
    """The name of the status with which a call ends."""
    try:
        call(*arguments, **options)
    except grpc.RpcError as error:
        return error.code().name
    return "OK"


def every_call():
    """The methods of every service in the protos."""
    for file in sorted((ROOT / "proto/ballast/v1").glob("*.proto")):
        for service in import_module(f"ballast.v1.{file.stem}_pb2").DESCRIPTOR.services_by_name.values():
            yield from service.methods


def invoke(channel, method, body, timeout=120):
    """Sends one serialised message. Returns the reply, or the first of a stream."""
    path = f"/{method.containing_service.full_name}/{method.name}"
    if method.client_streaming:
        return channel.stream_unary(path)(iter([body]), timeout=timeout)
    if method.server_streaming:
        return next(channel.unary_stream(path)(body, timeout=timeout))
    return channel.unary_unary(path)(body, timeout=timeout)


def crash_database(stack):
    """As `pg_ctl stop -m immediate` does, which refuses to run as root."""
    os.kill(stack.pid("postgres"), signal.SIGQUIT)
    wait_until(lambda: not (stack.home / "postgres/data/postmaster.pid").exists())


def load_simulation(stack, *options):
    (stack.home / "prices.csv").write_text(stack.run("prices", "simulate", "--assets", 14, "--years", 9, *options))
    stack.run("prices", "import", stack.home / "prices.csv")


def refusal(stack, *arguments):
    """The one line that a failing command prints, less any progress before it."""
    result = stack.attempt(*arguments)
    assert result.returncode != 0
    assert result.stdout == ""
    messages = [line for line in result.stderr.splitlines() if line.startswith("ballast: ")]
    assert messages == result.stderr.splitlines()[-1:]
    return messages[0]


def weights(reply):
    return {position["asset"]: position["weight"] for position in reply["positions"]}


@pytest.fixture
def empty():
    with running() as stack:
        yield stack


@pytest.fixture
def untended():
    """A stack with prices and no trainer."""
    with running("--no-trainer") as stack:
        load_simulation(stack)
        yield stack


@pytest.fixture(scope="module")
def stack():
    """A simulated market and no trainer, for one file's tests."""
    with running("--no-trainer") as stack:
        load_simulation(stack)
        yield stack


@pytest.fixture(scope="session")
def shared():
    """A simulated market and a serving nsrdmm, for tests that change neither."""
    with running() as stack:
        load_simulation(stack)
        assert stack.train("nsrdmm", "--until", "2020-12-31", "--promote", steps=40)["serving"]
        yield stack


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("BALLAST_TEST_DATA"):
        pytest.skip("BALLAST_TEST_DATA is not set")
    return Path(os.environ["BALLAST_TEST_DATA"]).resolve()
