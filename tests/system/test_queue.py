"""Who waits for whom in the queue of jobs, and what Ctrl-C does to a backtest."""

import signal
import subprocess

import pytest
from conftest import LAST, TEN, load_simulation

from harness import wait_until

SMALL = ("backtest", "--strategy", "equal-risk", "--assets", TEN, "--from", "2021-01-01", "--to", LAST)
LARGE = ("backtest", "--strategy", "min-cvar", "--random", 5000, "--size", 10, "--from", "2019-01-01", "--to", LAST)
ENDLESS = ("--algorithm", "ddpg", "--set", "steps=200000")


@pytest.fixture
def start():
    """Starts a command as a terminal would, even if these tests were started with SIGINT ignored."""
    started = []

    def start(stack, *arguments, handling="--default-signal=INT"):
        command = ["env", handling, stack.binaries / "ballast", *map(str, arguments)]
        pipe = subprocess.PIPE
        started.append(subprocess.Popen(command, env=stack.environment, stdout=pipe, stderr=pipe, text=True))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


def states(stack):
    return [state for (state,) in stack.sql("SELECT state FROM jobs ORDER BY id")]


def test_ctrl_c_cancels_a_queued_backtest_and_leaves_no_file(untended, start, tmp_path):
    command = start(untended, *SMALL, "--report", tmp_path / "report.html")
    wait_until(lambda: states(untended) == ["queued"])
    command.send_signal(signal.SIGINT)
    output, messages = command.communicate(timeout=60)
    assert (command.returncode, output) == (-signal.SIGINT, "")
    assert messages.endswith("ballast: job 1 was cancelled\n")
    assert states(untended) == ["cancelled"]
    assert list(tmp_path.iterdir()) == []


def test_ctrl_c_frees_the_trainer_of_a_running_backtest(empty, start):
    load_simulation(empty)
    command = start(empty, *LARGE)
    wait_until(lambda: empty.sql("SELECT 1 FROM jobs WHERE steps_done > 0"))
    command.send_signal(signal.SIGINT)
    assert command.wait(60) == -signal.SIGINT
    wait_until(lambda: "job interrupted" in (empty.home / "logs/trainer.log").read_text())
    empty.train("ddpg", steps=20)
    assert states(empty) == ["cancelled", "succeeded"]


def test_ctrl_c_says_so_if_the_server_does_not_answer(untended, start):
    server, (address, *_) = untended.spawn("server")
    command = start(untended, "--server", address, "--token-file", untended.home / "run/token", *SMALL)
    assert "waiting for a trainer" in command.stderr.readline()
    server.send_signal(signal.SIGSTOP)
    command.send_signal(signal.SIGINT)
    assert "may still be running; `ballast jobs cancel 1`" in command.communicate(timeout=60)[1]


def test_a_backtest_that_was_started_to_ignore_ctrl_c_runs_on(untended, start):
    command = start(untended, *SMALL, handling="--ignore-signal=INT")
    wait_until(lambda: states(untended) == ["queued"])
    command.send_signal(signal.SIGINT)
    untended.spawn("trainer")
    assert command.wait(120) == 0


@pytest.mark.parametrize(
    "long_job",
    [LARGE, ("train", *ENDLESS), ("tune", *ENDLESS, "--range", "batch=8:64:int", "--trials", 6, "--parallel", 3)],
    ids=lambda command: command[0],
)
def test_a_small_backtest_does_not_wait_behind_a_long_job(empty, start, long_job):
    load_simulation(empty)
    alone = empty.json(*SMALL)["results"]
    start(empty, *long_job)
    wait_until(lambda: empty.sql("SELECT 1 FROM jobs WHERE state = 'running' AND kind <> 'tune' AND steps_done > 0"))
    before = states(empty)
    start(empty, *LARGE)
    wait_until(lambda: states(empty) == [*before, "queued"])
    assert empty.json(*SMALL)["results"] == alone
    assert states(empty) == [*before, "queued", "succeeded"]


def test_a_small_backtest_waits_if_the_memory_set_aside_is_too_little(untended, start):
    untended.spawn("trainer", "--memory-mb", 16, "--threads", 1)
    start(untended, "backtest", "--strategy", "min-cvar", "--random", 600, "--size", 10, *SMALL[-4:])
    wait_until(lambda: states(untended) == ["running"])
    too_large = start(untended, *SMALL)
    wait_until(lambda: states(untended) == ["running", "queued"])
    untended.run("backtest", "--strategy", "equal-risk", "--assets", "SIM01,SIM02", *SMALL[-4:])
    assert states(untended) == ["running", "queued", "succeeded"]
    untended.run("jobs", "cancel", 1)
    assert too_large.wait(120) == 0
