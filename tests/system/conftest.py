import os
import urllib.request
from pathlib import Path

import pytest

from harness import running

TEN = ",".join(f"SIM{i:02}" for i in range(1, 11))
LAST = "2023-12-29"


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


def metrics(address):
    return (
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"http://{address}/metrics").read().decode()
    )


def weights(reply):
    return {position["asset"]: position["weight"] for position in reply["positions"]}


@pytest.fixture
def empty():
    with running() as stack:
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
