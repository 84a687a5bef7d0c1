"""The gate, promotion and scheduled retraining."""

import getpass
import io
import json

import pandas as pd
import pytest
from conftest import LAST, TEN, load_simulation, refusal

from harness import wait_until

BROKEN = ("--set", "steps=10", "learning_rate=0.5")


def failed_checks(model):
    return [check["name"] for check in model["gate"]["checks"] if not check["passed"]]


def not_promoted(stack, *options):
    """The model of a `train --promote` that exits with 1, and its last line."""
    result = stack.attempt("--json", "train", "--promote", "--wait", *options)
    assert result.returncode == 1
    model = json.loads(result.stdout)["model"]
    assert not model["serving"]
    return model, result.stderr.splitlines()[-1]


def simulation(stack):
    return pd.read_csv(io.StringIO(stack.run("prices", "simulate", "--assets", 10, "--years", 6)), index_col=0)


def store(stack, prices):
    prices.to_csv(stack.home / "prices.csv")
    return stack.json("prices", "import", stack.home / "prices.csv")["price_revision"]


def retraining(stack):
    return {entry["name"]: entry for entry in stack.json("status")["retraining"]}


def test_promotion_follows_the_verdict_and_can_be_rolled_back(empty):
    load_simulation(empty)
    first, stale = (empty.train("nsrdmm", "--seed", seed, steps=20)["model_id"] for seed in (1, 2))
    assert "no earlier model" in refusal(empty, "models", "rollback")
    empty.run("models", "promote", first)
    assert f"model {first} began to serve" in refusal(empty, "models", "promote", stale)
    third = empty.train("nsrdmm", "--seed", 1, "--promote", steps=20)  # As good as the first, being the same.
    assert third["serving"]
    assert "likelihood against the serving model" in [check["name"] for check in third["gate"]["checks"]]
    funds = empty.train("nsrdmm", "--name", "funds", "--promote", steps=20)["model_id"]
    assert empty.json("models", "rollback")["model_id"] == first
    assert {model["model_id"] for model in empty.json("models", "list")["models"] if model["serving"]} == {first, funds}


def test_a_broken_model_fails_the_gate_and_is_kept_and_forcing_it_is_recorded(empty):
    load_simulation(empty)
    model, message = not_promoted(empty, *BROKEN)
    assert message.startswith(f"ballast: not promoted: model {model['model_id']} failed the gate on convergence")
    assert "likelihood against the default estimator" in failed_checks(model)
    assert empty.attempt("jobs", "watch", model["job_id"]).returncode == 1
    assert "failed the gate" in empty.json("jobs", "show", model["job_id"])["not_promoted"]
    assert "--force" in refusal(empty, "models", "promote", model["model_id"])
    (promotion,) = empty.json("models", "promote", model["model_id"], "--force")["promotions"]
    assert (promotion["forced"], promotion["caller"]) == (True, getpass.getuser())


def test_a_further_month_of_one_asset_changes_neither_model_nor_verdict(empty):
    prices = simulation(empty)
    store(empty, prices[:"2023-11-30"])
    before, _ = not_promoted(empty, *BROKEN)
    store(empty, prices[["SIM01"]])
    after, _ = not_promoted(empty, *BROKEN)
    for field in ("checksum", "gate", "last_seen_date"):
        assert after[field] == before[field]
    assert after["notes"][0].startswith("Training and the gate end on 2023-11-30")


def test_a_model_of_earlier_prices_does_not_replace_one_of_later(empty):
    store(empty, simulation(empty))
    empty.train("nsrdmm", "--promote", steps=20)
    older, message = not_promoted(empty, "--until", "2022-12-31", "--set", "steps=20")
    assert failed_checks(older) == ["comparison with the serving model"]
    assert f"only to 2022-12-31, and model 1, which serves as 'nsrdmm', to {LAST}" in message
    assert "only to 2022-12-31" in refusal(empty, "models", "promote", older["model_id"])


def test_a_damaged_or_exchanged_checkpoint_is_not_promoted(empty):
    load_simulation(empty)
    good = empty.train("nsrdmm", "--promote", steps=20)["model_id"]
    bad = empty.train("nsrdmm", "--seed", 1, steps=20)["model_id"]
    empty.sql(
        "UPDATE models SET checkpoint = set_byte(checkpoint, 999, 255 - get_byte(checkpoint, 999)) WHERE id = %s", bad
    )
    assert "checksum" in refusal(empty, "models", "promote", bad, "--force")
    empty.sql("UPDATE models SET checkpoint = (SELECT checkpoint FROM models WHERE id = %s) WHERE id = %s", good, bad)
    assert "not the one that was judged" in refusal(empty, "models", "promote", bad, "--force")
    assert empty.json("rebalance", "--assets", TEN, "--as-of", LAST)["models"][0]["model_id"] == good


def test_a_schedule_fires_once_however_many_servers_run(untended):
    for _ in range(3):
        untended.spawn("server", "--retrain", "nsrdmm:3")
    wait_until(lambda: len(untended.json("jobs", "list")["jobs"]) == 1)
    prices = pd.read_csv(untended.home / "prices.csv", index_col=0)
    for day, jobs in (("2024-01-31", 1), ("2024-03-28", 2)):
        revision = store(untended, prices.tail(1).set_axis(pd.Index([day], name="date")))
        for ready in untended.home.glob("server-*.ready"):
            wait_until(
                lambda ready=ready, revision=revision: (
                    f"ballast_price_revision {revision}\n" in untended.metrics(ready.read_text().split()[1])
                )
            )
        wait_until(lambda jobs=jobs: len(untended.json("jobs", "list")["jobs"]) >= jobs)
        assert untended.sql("SELECT count(*) FROM jobs WHERE caller = 'schedule'") == [(jobs,)]


def test_a_server_does_not_start_with_a_name_that_it_cannot_retrain(stack):
    with pytest.raises(RuntimeError, match="'nsrdm', which is neither an algorithm nor a serving model"):
        stack.spawn("server", "--retrain", "emv:3,nsrdm:3")
    assert stack.sql("SELECT count(*) FROM jobs") == [(0,)]


def test_a_failing_entry_is_seen_and_does_not_block_the_rest(empty):
    prices = simulation(empty)
    store(empty, prices)
    early = ("--until", "2022-12-31")
    renamed = empty.train("nsrdmm", *early, "--name", "renamed", "--assets", TEN, steps=20)
    broken = empty.train("nsrdmm", *early, "--name", "broken", *BROKEN)
    sound = empty.train("nsrdmm", *early, steps=20)
    for model in (renamed, broken, sound):
        empty.run("models", "promote", model["model_id"], "--force")
    empty.run("prices", "rename", "SIM01", "OTHER")
    assert "ballast_retraining_failures 0\n" in empty.metrics()

    empty.spawn("server", "--retrain", "renamed:3,broken:3,nsrdmm:3")
    wait_until(lambda: len(empty.sql("SELECT 1 FROM jobs WHERE caller = 'schedule' AND ended_at IS NOT NULL")) == 2)
    entries = retraining(empty)
    assert entries["renamed"]["problem"].startswith("it cannot be queued")
    assert "SIM01" in entries["renamed"]["problem"]
    assert "failed the gate on convergence" in entries["broken"]["problem"]
    assert entries["nsrdmm"]["problem"] == ""
    assert empty.json("models", "show", "nsrdmm")["last_seen_date"] == LAST
    assert "broken every 3 months is FAILING: model" in empty.run("status")
    assert "ballast_retraining_failures 2\n" in empty.metrics()

    empty.run("prices", "rename", "OTHER", "SIM01")
    wait_until(lambda: empty.json("models", "show", "renamed")["last_seen_date"] == LAST)
    assert "ballast_retraining_failures 1\n" in empty.metrics()
