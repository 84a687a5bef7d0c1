"""Two servers and two trainers under load, while they are killed and paused and the database crashes."""

import itertools
import random
import signal
import socket
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import grpc
from conftest import crash_database, load_simulation, simple

from ballast.v1.allocation_service_pb2 import GetDecisionRequest, ReplayDecisionRequest
from ballast.v1.job_service_pb2 import StartTrainingRequest
from ballast.v1.market_data_service_pb2 import ImportPricesRequest, PriceSeries
from harness import EFFORT, Client, running, wait_until

RETRYABLE = {"UNAVAILABLE", "ABORTED", "DEADLINE_EXCEEDED", "CANCELLED"}
FAULTS = ["kill server", "pause server", "kill trainer", "pause trainer", "stop trainer", "crash database"]


def free_address():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"127.0.0.1:{probe.getsockname()[1]}"


class Cluster:
    def __init__(self, stack):
        self.stack = stack
        addresses = [free_address() for _ in range(2)]
        self.options = {
            ("server", i): ("--listen", addresses[i], "--admin-token-file", stack.home / "token") for i in range(2)
        }
        self.options |= {("trainer", i): ("--lease-seconds", 1, "--threads", 1) for i in range(2)}
        (stack.home / "token").write_text("t" * 32)
        self.processes = {key: stack.spawn(key[0], *options)[0] for key, options in self.options.items()}
        self.clients = [Client().connect(address, "t" * 32) for address in addresses]

    def suffer(self, fault, draw):
        how, what = fault.split()
        key = (what, draw.randrange(2))
        if what == "database":
            crash_database(self.stack)
            time.sleep(draw.uniform(0, 0.5))
            self.stack.run("up", "--database-only")
        elif how == "pause":
            self.processes[key].send_signal(signal.SIGSTOP)
            time.sleep(draw.uniform(0.2, 1.8))
            self.processes[key].send_signal(signal.SIGCONT)
        else:
            self.processes[key].send_signal(signal.SIGKILL if how == "kill" else signal.SIGTERM)
            self.processes[key].wait()
            self.processes[key] = self.stack.spawn(what, *self.options[key])[0]

    def load(self, call, pause, done):
        """Makes numbered calls until `done`, each until it is acknowledged. Returns the replies."""
        replies = []
        clients = itertools.cycle(self.clients)
        while not done.wait(pause):
            for _ in range(2000):
                try:
                    replies.append(call(next(clients), len(replies)))
                    break
                except grpc.RpcError as error:
                    if error.code().name not in RETRYABLE:
                        raise
                    time.sleep(0.02)
            else:
                raise TimeoutError("a call was never answered")
        return replies


def decide(client, n):
    strategy = ("nsrdmm", "min-variance", "hrp")[n % 3]
    return client.allocation.Rebalance(simple(strategy=strategy, portfolio=f"p{n}", request_id=f"d{n}"), timeout=1)


def add_price(client, n):
    # A new series, and a correction that changes later decisions, so that a replay from the wrong revision shows.
    series = [
        PriceSeries(asset=f"NEW{n}", epoch_days=[19000], adjusted_closes=[1]),
        PriceSeries(asset="SIM01", epoch_days=[19720], adjusted_closes=[add_price.last * (1.001 + n % 7 / 1000)]),
    ]
    return client.market.ImportPrices(
        iter([ImportPricesRequest(series=series, request_id=f"i{n}", last=True)]), timeout=1
    )


def train(client, n):
    request = StartTrainingRequest(
        algorithm="ddpg", settings={"steps": "1500"}, assets=[f"SIM{i:02}" for i in range(2, 14)], request_id=f"j{n}"
    )
    return client.jobs.StartTraining(request, timeout=1)


def test_everything_acknowledged_is_there_exactly_once_and_replays():
    with running() as stack:
        load_simulation(stack)
        stack.train("nsrdmm", "--until", "2022-12-31", "--promote", steps=20)
        add_price.last = float(stack.run("prices", "export", "SIM01").split(",")[-1])
        stack.run("down")
        stack.up("--database-only")
        cluster = Cluster(stack)
        draw = random.Random(1)
        faults = draw.sample(FAULTS * 2 * EFFORT, len(FAULTS) * 2 * EFFORT)
        done = threading.Event()
        with ThreadPoolExecutor(3) as pool:
            loads = [
                pool.submit(cluster.load, *each, done) for each in ((decide, 0.005), (add_price, 0.3), (train, 1.5))
            ]
            try:
                for fault in faults:
                    time.sleep(draw.uniform(0.2, 1))
                    cluster.suffer(fault, draw)
            finally:
                done.set()
            decisions, imports, jobs = (load.result() for load in loads)
        wait_until(lambda: not stack.sql("SELECT 1 FROM jobs WHERE ended_at IS NULL"), 600)
        print(f"\n{dict(Counter(faults))}: {len(decisions)} decisions, {len(imports)} imports, {len(jobs)} jobs")

        assert all(process.poll() is None for process in cluster.processes.values())
        assert len(decisions) > len(faults) and imports and jobs
        assert stack.sql("SELECT id::text FROM decisions ORDER BY position") == [
            (one.decision_id,) for one in decisions
        ]
        assert stack.sql("SELECT id FROM revisions WHERE id > 1 ORDER BY 1") == [
            (one.price_revision,) for one in imports
        ]
        assert stack.sql("SELECT id::text FROM jobs WHERE id > 1 ORDER BY jobs.id") == [(one.job_id,) for one in jobs]
        ended = "SELECT state, count(models.id) FROM jobs LEFT JOIN models ON job_id = jobs.id GROUP BY jobs.id"
        assert set(stack.sql(ended)) == {("succeeded", 1)}
        assert stack.sql("SELECT count(DISTINCT checkpoint) FROM models WHERE id > 1") == [(1,)], "one seed, one model"
        allocation = cluster.clients[0].allocation
        for one in decisions:
            assert allocation.GetDecision(GetDecisionRequest(decision_id=one.decision_id)).reply == one
            assert allocation.ReplayDecision(ReplayDecisionRequest(decision_id=one.decision_id)).identical
