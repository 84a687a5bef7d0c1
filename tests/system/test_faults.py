import os
import signal
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import grpc
import psycopg
import pytest
from conftest import LAST, ROOT, TEN, code_of, crash_database, load_simulation, refusal, simple, weights

from ballast.v1.allocation_service_pb2 import BatchRebalanceRequest
from harness import Client, running, wait_until

POSTGRES = ROOT / ".env/build/bin"


def in_progress(stack, address=""):
    return int(stack.metrics(address).split("\nballast_calls_in_progress ")[1].split()[0])


def holding_up_decisions(stack):
    """A connection whose lock makes every decision wait to be stored, until it is closed."""
    connection = psycopg.connect(stack.database_url)
    connection.execute("LOCK decisions IN EXCLUSIVE MODE")
    return connection


def waiting(stack):
    return stack.sql("SELECT count(*) FROM pg_locks WHERE NOT granted")[0][0]


def test_both_programs_refuse_a_newer_database(empty):
    empty.sql("INSERT INTO migrations (name) VALUES ('9999_future.sql')")
    for program in ("server", "trainer"):
        with pytest.raises(RuntimeError, match="upgrade Ballast"):
            empty.spawn(program)


def test_calls_fail_as_retryable_while_the_database_is_away_and_both_programs_recover(empty):
    load_simulation(empty)
    empty.allocation.Rebalance(simple())
    programs = empty.pid("server"), empty.pid("trainer")
    crash_database(empty)
    assert code_of(empty.allocation.Rebalance, simple()) == "UNAVAILABLE"
    wait_until(lambda: not empty.ready())
    assert "ballast_database_up 0" in empty.metrics()
    empty.run("up", "--database-only")
    wait_until(empty.ready)
    empty.allocation.Rebalance(simple())
    empty.train("q-learning", steps=20)
    assert (empty.pid("server"), empty.pid("trainer")) == programs
    assert empty.sql("SELECT count(*) FROM decisions") == [(2,)]


def test_a_database_that_hangs_is_noticed(empty):
    load_simulation(empty)
    processes = [empty.pid("postgres")] + [
        pid for (pid,) in empty.sql("SELECT pid FROM pg_stat_activity WHERE pid <> pg_backend_pid()")
    ]

    def send(what):
        for pid in processes:
            with suppress(ProcessLookupError):  # a session that has just ended
                os.kill(pid, what)

    try:
        send(signal.SIGSTOP)
        wait_until(lambda: not empty.ready())
        assert code_of(empty.allocation.Rebalance, simple(), timeout=60) == "UNAVAILABLE"
    finally:
        send(signal.SIGCONT)
    wait_until(empty.ready)


def test_sigterm_lets_a_call_in_progress_finish(empty):
    load_simulation(empty)
    server, (address, _) = empty.spawn("server")
    with ThreadPoolExecutor(1) as pool:
        with holding_up_decisions(empty):
            call = pool.submit(Client().connect(address, empty.token).allocation.Rebalance, simple())
            wait_until(lambda: waiting(empty))
            server.terminate()
            wait_until(lambda: "draining" in (empty.home / "server-0.log").read_text())
        assert call.result().decision_id
    assert server.wait() == 0


def test_overload_is_refused_at_once_and_health_checks_still_answer(empty):
    load_simulation(empty)
    _, (address, _) = empty.spawn("server", "--max-calls", 4, "--call-memory-mb", 32)
    client = Client().connect(address, empty.token)
    with ThreadPoolExecutor(104) as pool:
        with holding_up_decisions(empty):
            held = [pool.submit(client.allocation.Rebalance, simple()) for _ in range(4)]
            wait_until(lambda: waiting(empty) == 4)
            codes = Counter(pool.map(lambda _: code_of(client.allocation.Rebalance, simple()), range(1000)))
            assert codes == {"RESOURCE_EXHAUSTED": 1000}
            assert client.ready()
        assert all(call.result().decision_id for call in held)
    with pytest.raises(grpc.RpcError, match="MB of memory"):
        client.allocation.Rebalance(simple(assets=[f"A{i}" for i in range(1000)]))


def test_the_stated_limits_are_refused(shared):
    too_large = {
        "limit is 2000": lambda: shared.allocation.Rebalance(simple(assets=[f"A{i}" for i in range(2001)])),
        "limit is 10000": lambda: shared.allocation.BatchRebalance(BatchRebalanceRequest(requests=[{}] * 10_001)),
        "larger than max": lambda: shared.allocation.Rebalance(simple(strategy="x" * 2**26)),
    }
    for words, call in too_large.items():
        with pytest.raises(grpc.RpcError, match=words) as failure:
            call()
        assert failure.value.code() == grpc.StatusCode.RESOURCE_EXHAUSTED


def test_a_full_queue_and_a_job_too_large_for_memory_are_refused():
    with running(BALLAST_MEMORY_MB="500") as stack:
        load_simulation(stack)
        assert "lower steps" in refusal(stack, "train", "--set", "steps=50000", "--wait")
        stack.sql(
            "INSERT INTO jobs (kind, state, request, revision, caller) "
            "SELECT 'tune', 'waiting', '', 1, '' FROM generate_series(1, 1000)"
        )
        assert "1000 jobs are unfinished" in refusal(stack, "train")


def test_a_call_whose_deadline_has_passed_stops_and_stores_nothing(empty):
    load_simulation(empty)
    with holding_up_decisions(empty):
        assert code_of(empty.allocation.Rebalance, simple(), timeout=0.5) == "DEADLINE_EXCEEDED"
    wait_until(lambda: in_progress(empty) == 0)
    assert empty.sql("SELECT count(*) FROM decisions") == [(0,)]

    batch = BatchRebalanceRequest(requests=[simple(strategy="min-cvar")] * 10_000)
    call = empty.bare_channel.unary_unary("/ballast.v1.AllocationService/BatchRebalance").future(
        batch.SerializeToString(), metadata=[("authorization", f"Bearer {empty.token}")]
    )
    wait_until(lambda: empty.sql("SELECT 1 FROM decisions LIMIT 1"))
    call.cancel()
    wait_until(lambda: in_progress(empty) == 0)
    assert empty.sql("SELECT count(*) FROM decisions")[0][0] < 10_000


def test_a_job_that_always_crashes_its_trainer_stops_with_where_it_did():
    with running("--no-trainer") as stack:
        load_simulation(stack)
        job = stack.json("train", "--algorithm", "nsrdmm-paper", "--set", "steps=100000")["job_id"]
        for attempt in range(1, 6):
            trainer, _ = stack.spawn("trainer", "--lease-seconds", 1)
            wait_until(lambda n=attempt: stack.sql("SELECT 1 FROM jobs WHERE attempt = %s AND stage = 'training'", n))
            trainer.kill()
        stack.spawn("trainer")
        assert "5 trainers in a row died" in (message := refusal(stack, "jobs", "watch", job))
        assert "while training" in message


def test_a_run_that_diverges_fails_and_serves_nothing():
    with running("--no-trainer") as stack:
        load_simulation(stack)
        trainer, _ = stack.spawn("trainer")
        job = stack.json("train", "--algorithm", "ddpg", "--promote")["job_id"]
        wait_until(lambda: stack.sql("SELECT 1 FROM checkpoints"))
        trainer.terminate()
        trainer.wait()
        stack.sql("UPDATE trajectories SET rewards = %s", b"\x00\x00\x80\x7f" * 12)  # infinite
        stack.spawn("trainer")
        assert "diverged" in refusal(stack, "jobs", "watch", job)
        assert stack.sql("SELECT count(*) FROM models") == [(0,)]


def restore(stack, backup):
    options = ["--clean", "--if-exists", "--single-transaction", "--no-owner", "--no-privileges"]
    subprocess.run([POSTGRES / "pg_restore", *options, "--dbname", stack.database_url, backup], check=True)


def test_a_restored_backup_replays_its_decisions_and_a_running_server_follows_it_back(empty, tmp_path):
    load_simulation(empty)
    empty.train("nsrdmm", "--until", "2022-12-31", "--promote", steps=20)
    command = ("rebalance", "--assets", TEN, "--as-of", LAST, "--cash", 1e6)
    decision = empty.json(*command)
    subprocess.run(
        [POSTGRES / "pg_dump", "--format=custom", "--file", tmp_path / "backup", empty.database_url], check=True
    )

    with running("--database-only") as fresh:
        restore(fresh, tmp_path / "backup")
        fresh.up()
        assert fresh.json("decisions", "replay", decision["decision_id"])["identical"]

    (empty.home / "other.csv").write_text(empty.run("prices", "simulate", "--assets", 14, "--years", 9, "--seed", 2))
    empty.run("prices", "import", empty.home / "other.csv", "--replace")
    assert weights(empty.json(*command)) != weights(decision)
    for program in ("server", "trainer"):
        os.kill(empty.pid(program), signal.SIGSTOP)
    empty.sql(
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE pid <> pg_backend_pid() AND datname IS NOT NULL"
    )
    restore(empty, tmp_path / "backup")
    for program in ("server", "trainer"):
        os.kill(empty.pid(program), signal.SIGCONT)
    assert weights(empty.json(*command)) == weights(decision)
