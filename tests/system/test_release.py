"""A database that a release wrote, migrated and served by this build. scripts/pin_release.py makes the fixtures.

The first tests are of stored data, which no change may alter. The last are of answers that are worked out again, which
a deliberate change of method may.
"""

import json
import lzma
from contextlib import contextmanager
from pathlib import Path

import pytest
from conftest import weights

from harness import running, wait_until
from recorded_calls import Caller, dashboard_rows

RELEASES = sorted((Path(__file__).parent / "releases").iterdir())
UNFINISHED = ("JOB_STATE_QUEUED", "JOB_STATE_RUNNING")


@contextmanager
def restored(folder):
    """A server on the release's database, and no trainer yet."""
    with running("--database-only") as stack:
        stack.answers = json.loads(lzma.decompress((folder / "answers.json.xz").read_bytes()))
        (stack.home / "database.sql").write_bytes(lzma.decompress((folder / "database.sql.xz").read_bytes()))
        stack.restore(stack.home / "database.sql")
        (stack.home / "run/token").write_text(stack.answers["secrets"]["operator"])
        stack.up("--no-trainer")
        stack.call = Caller(stack.facts["server"], stack.answers["secrets"])
        yield stack


@pytest.fixture(scope="module", params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    with restored(request.param) as stack:
        yield stack


def assert_kept(old, new, where, tolerance=0, reworded=()):
    """Every field of `old` is in `new` with the same value. Fields that were added since are left alone."""
    if isinstance(old, dict):
        for name in old.keys() - set(reworded):
            assert name in new, f"{where} has no {name}: {new}"
            assert_kept(old[name], new[name], f"{where}.{name}", tolerance, reworded)
    elif isinstance(old, list):
        assert len(new) == len(old), where
        for number, (one, other) in enumerate(zip(old, new, strict=True)):
            assert_kept(one, other, f"{where}[{number}]", tolerance, reworded)
    elif tolerance and isinstance(old, float):
        assert new == pytest.approx(old, abs=tolerance), where
    else:
        assert new == old, where


def ask_again(stack, group):
    """The release's reply to each call of a group, this build's, and a name for the call."""
    assert stack.answers[group]
    for call in stack.answers[group]:
        reply = stack.call(call["method"], call["request"], call["caller"])
        yield call["reply"], reply, f"{call['caller']}: {call['method']}({str(call['request'])[:100]})"


def replays(stack):
    """The reply of each stored decision, and its replay by this build."""
    for call in stack.answers["decisions"]:
        if call["method"] == "GetDecision":
            yield call["reply"]["reply"], stack.call("ReplayDecision", call["request"])


# Stored data.


def test_every_revision_of_the_prices_is_whole(release):
    for old, new, where in ask_again(release, "prices"):
        assert_kept(old, new, where, reworded=["finding"])


@pytest.mark.parametrize("records", ["decisions", "jobs", "models"])
def test_the_records_are_whole(release, records):
    for old, new, where in ask_again(release, records):
        assert_kept(old, new, where)


def test_each_token_keeps_its_role_and_a_revoked_one_stays_refused(release):
    for old, new, where in ask_again(release, "tokens"):
        assert_kept(old, new, where)


def test_a_retry_gets_its_first_answer_and_writes_nothing(release):
    lists = ("ListRevisions", "ListDecisions", "ListJobs", "ListModels", "ListTokens")
    before = [release.call(method, {}) for method in lists]
    for old, new, where in ask_again(release, "retries"):
        assert_kept(old, new, where)
    call = next(call for call in release.answers["retries"] if call["method"] == "Rebalance")
    changed = call["request"] | {"strategy": "equal-weight"}
    assert release.call("Rebalance", changed, call["caller"]) == {"refused": "ALREADY_EXISTS"}
    assert [release.call(method, {}) for method in lists] == before


def test_the_dashboards_show_the_same_rows(release):
    # A server may work out tracks and regimes afresh, on another kind of processor.
    assert_kept(release.answers["dashboards"], dashboard_rows(release), "dashboards", tolerance=1e-5)


def test_every_model_serves(release):
    for old, new, where in ask_again(release, "serving"):
        assert_kept(old["models"], new.get("models", new), where)
        assert weights(new).keys() == weights(old).keys(), where


def test_every_decision_can_be_replayed(release):
    for decision, replay in replays(release):
        assert replay.get("decision_id") == decision["decision_id"], replay
        assert weights(replay).keys() == weights(decision).keys()


@pytest.mark.parametrize("folder", RELEASES, ids=lambda folder: folder.name)
def test_unfinished_jobs_finish_and_an_interrupted_training_resumes(folder):
    with restored(folder) as stack:
        unfinished = [job for job in stack.call("ListJobs", {})["jobs"] if job["state"] in UNFINISHED]
        assert {job["kind"] for job in unfinished} == {"train", "tune", "backtest"}
        ((interrupted, step),) = stack.sql("SELECT job_id, step FROM checkpoints")
        # A training that began again would write these rows again, in a later transaction.
        query = "SELECT name, step, xmin::text FROM losses WHERE job_id = %s AND step <= %s ORDER BY 1, 2"
        early_losses = stack.sql(query, interrupted, step)
        assert early_losses

        stack.spawn("trainer", "--threads", 1)
        wait_until(lambda: not any(job["state"] in UNFINISHED for job in stack.call("ListJobs", {})["jobs"]))
        for job in unfinished:
            ended = stack.call("GetJob", {"job_id": job["job_id"]})
            assert ended["state"] == "JOB_STATE_SUCCEEDED", ended
            assert ended["backtest"]["results"] if job["kind"] == "backtest" else ended["model_id"]
        resumed = stack.call("GetJob", {"job_id": str(interrupted)})
        assert (resumed["attempt"], resumed["model"]["steps"]) == (2, int(resumed["model"]["settings"]["steps"]))
        assert stack.sql(query, interrupted, step) == early_losses


# Answers that are worked out again. Networks compute in single precision, and processors round differently.


def tolerance(old):
    """0.1.0 had another forecast under nsrdmm's, and another way with SPIKE's missing price and LIVE1's weekends."""
    learned_risk = old["strategy"].startswith("nsrdmm:") or "risk=nsrdmm" in old["strategy"]
    if learned_risk or {"SPIKE", "LIVE1"} & weights(old).keys():
        return 0.005
    return 1e-5 if old["models"] else 1e-9


def latent(reply):
    return (reply.get("regime") or {}).get("latent_mean", [])


def test_every_model_gives_the_releases_weights(release):
    for old, new, where in ask_again(release, "serving"):
        assert weights(new) == pytest.approx(weights(old), abs=tolerance(old)), where
        assert latent(new) == pytest.approx(latent(old), abs=1e-5), where


def stored_requests(stack):
    records = [call["reply"] for call in stack.answers["decisions"] if call["method"] == "GetDecision"]
    return {record["decision_id"]: record["request"] for record in records}


def costly_decisions(stack):
    """The ids of the decisions whose mandate has costs, which 0.1.0 weighed in another way."""
    return {key for key, request in stored_requests(stack).items() if request.get("mandate", {}).get("cost_bps")}


def test_replays_without_costs_give_the_stored_weights(release):
    costly = costly_decisions(release)
    for decision, replay in replays(release):
        if decision["decision_id"] not in costly:
            assert weights(replay) == pytest.approx(weights(decision), abs=tolerance(decision)), decision["strategy"]


def test_replays_with_costs_stop_between_the_holdings_and_the_ideal(release):
    costly = costly_decisions(release)
    assert costly
    for decision, replay in replays(release):
        if decision["decision_id"] in costly:
            assert replay["orders"]
            left = 1 - sum(order["expected_cost"] for order in replay["orders"]) / decision["account_value"]
            for position in replay["positions"]:
                low, high = sorted((position["weight_before"] / left, position["ideal_weight"]))
                assert low - 1e-6 <= position["weight"] <= high + 1e-6, position


def test_replayed_orders_are_at_the_stored_prices_and_keep_the_one_lot_rule(release):
    # 0.1.0 rounded in another way, so an order may differ from the stored one by a share.
    costly = costly_decisions(release)
    for decision, replay in replays(release):
        if not decision["orders"]:
            assert not replay["orders"], decision["strategy"]
            continue
        stored = {order["asset"]: order for order in decision["orders"]}
        positions = {position["asset"]: position for position in replay["positions"]}
        value = decision["account_value"] - sum(order["expected_cost"] for order in replay["orders"])
        account = stored_requests(release)[decision["decision_id"]]["account"]
        for order in replay["orders"]:
            assert order["price"] == stored[order["asset"]]["price"]
            position = positions[order["asset"]]
            worth = (position["shares_before"] + order["shares"]) * order["price"]
            lot = account["asset_lot_shares"].get(order["asset"], account["lot_shares"]) * order["price"]
            assert abs(worth - position["weight"] * value) < max(lot, account["min_trade_value"])
        # A learned strategy's weights vary enough between processors to round to one share more.
        if not decision["models"] and decision["decision_id"] not in costly:
            shares = {order["asset"]: order["shares"] for order in replay["orders"]}
            assert shares == pytest.approx({asset: order["shares"] for asset, order in stored.items()}, abs=1)


def test_tracks_are_the_releases(release):
    for old, new, where in ask_again(release, "tracks"):
        assert_kept(old, new, where, tolerance=1e-9, reworded=["notes"])
