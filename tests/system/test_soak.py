import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from conftest import code_of, load_simulation, simple

from ballast.v1.allocation_service_pb2 import GetDecisionRequest
from ballast.v1.market_data_service_pb2 import ListAssetsRequest
from harness import Client

ROUNDS = 10
CALLS = 100_000


@pytest.mark.long
def test_a_million_calls_leave_memory_and_descriptors_flat(empty):
    load_simulation(empty)
    empty.train("nsrdmm", "--until", "2022-12-31", "--promote", steps=20)
    server = Path(f"/proc/{empty.pid('server')}")

    def call(first):
        """A thousand calls on a connection of their own: stored decisions, reads, refusals and strangers."""
        client = Client().connect(empty.facts["server"], empty.token)
        stranger = Client().connect(empty.facts["server"], f"wrong-{first}")
        for n in range(first, first + 1000, 10):
            strategy = "nsrdmm" if n % 50 == 0 else "equal-risk"
            decision = client.allocation.Rebalance(simple(strategy=strategy, request_id=str(n))).decision_id
            for _ in range(3):
                client.allocation.GetDecision(GetDecisionRequest(decision_id=decision))
                client.market.ListAssets(ListAssetsRequest(page_size=2))
            assert code_of(client.allocation.Rebalance, simple(assets=[f"unknown-{n}"])) == "NOT_FOUND"
            assert code_of(client.allocation.Rebalance, simple(as_of="2030-01-01")) == "FAILED_PRECONDITION"
            assert code_of(stranger.allocation.Rebalance, simple()) == "UNAUTHENTICATED"
        for one in (client, stranger):
            one.bare_channel.close()

    readings = []
    with ThreadPoolExecutor(4) as pool:
        for first in range(0, ROUNDS * CALLS, CALLS):
            list(pool.map(call, range(first, first + CALLS, 1000)))
            megabytes = int((server / "status").read_text().split("VmRSS:")[1].split()[0]) / 1024
            readings.append((round(megabytes), len(os.listdir(server / "fd")), empty.metrics().count("\n")))
            print("MB, descriptors, lines of metrics:", readings[-1], flush=True)
    for first, last, allowed in zip(readings[1], readings[-1], (10, 4, 0), strict=True):
        assert last <= first + allowed
