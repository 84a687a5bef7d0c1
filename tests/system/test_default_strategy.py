"""The default strategy as a user meets it: before any training, on bill funds, and steering a target."""

import io

import pandas as pd
import pytest
from conftest import LAST, TEN, load_simulation, refusal, weights

from ballast.v1.allocation_service_pb2 import BatchRebalanceRequest
from ballast.v1.rebalance_pb2 import RebalanceRequest
from harness import running

DECIDE = ("rebalance", "--as-of", LAST)
NO_MODEL = "No model is serving, so this is the default strategy with learning off."
SEVEN = ["VTI", "VXUS", "BND", "TIP", "VNQ", "GLD", "SGOV"]


def test_the_default_needs_no_model_and_a_later_one_changes_no_replay(empty, tmp_path):
    load_simulation(empty)
    first = empty.json(*DECIDE, "--assets", TEN, "--cash", 1e6)
    assert (first["notes"][0], first["models"]) == (NO_MODEL, [])
    assert weights(first) == weights(empty.json(*DECIDE, "--assets", TEN, "--strategy", "nsrdmm:risk=auto"))
    assert "`ballast train --promote --wait` trains one" in empty.run(*DECIDE, "--assets", TEN)
    assert "--strategy nsrdmm:risk=auto`" in refusal(empty, *DECIDE, "--assets", TEN, "--strategy", "nsrdmm")
    batch = BatchRebalanceRequest(requests=[RebalanceRequest(assets=TEN.split(","), as_of=LAST)])
    (outcome,) = empty.allocation.BatchRebalance(batch).results
    assert outcome.decision.notes == [NO_MODEL]
    backtest = ("backtest", "--assets", TEN, "--from", "2023-06-01", "--to", LAST)
    result = empty.json(*backtest)
    assert (result["results"][0]["strategy"], result["notes"][0]) == ("nsrdmm:risk=auto", NO_MODEL)

    model = empty.train("nsrdmm", "--until", "2022-12-31", steps=20)["model_id"]
    empty.run("models", "promote", model, "--force")
    assert empty.json("decisions", "replay", first["decision_id"])["identical"]
    assert empty.json(*backtest)["results"][0]["strategy"] == "nsrdmm"
    learned = empty.run(*DECIDE, "--assets", TEN)
    assert f"model {model}" in learned
    assert "with learning off, and change" in learned
    assert "latent" not in learned
    assert empty.json(*DECIDE, "--assets", TEN)["regime"]["latent_mean"]

    prices = pd.read_csv(io.StringIO(empty.run("prices", "simulate", "--assets", 2)), index_col=0)
    prices.loc[:LAST].iloc[::-5].iloc[::-1].set_axis(["A", "B"], axis=1).to_csv(tmp_path / "weekly.csv")
    empty.run("prices", "import", tmp_path / "weekly.csv")
    assert empty.json(*DECIDE, "--assets", "A,B")["notes"][0].startswith("The prices are not daily")


@pytest.fixture(scope="module")
def funds(data):
    with running() as stack:
        prices = pd.read_csv(data / "funds-60.csv.gz", index_col=0)[[*SEVEN, "AGG", "BIL", "SHV"]]
        prices.to_csv(stack.home / "funds.csv")
        stack.run("prices", "import", stack.home / "funds.csv")
        stack.run("prices", "accept", "--all")
        stack.target = stack.home / "target.csv"
        stack.target.write_text("VTI,60\nAGG,40\n")
        yield stack


def test_a_bill_fund_is_cash_and_the_other_funds_share_the_risk(funds, tmp_path):
    model = funds.train("nsrdmm", "--until", "2022-12-31", steps=20)["model_id"]
    for settings in ("risk=auto", f"model={model}"):
        reply = funds.json(*DECIDE, "--assets", ",".join(SEVEN), "--strategy", f"nsrdmm:{settings}")
        shares = [position["risk_contribution"] for position in reply["positions"]]
        assert shares == pytest.approx([1 / 6] * 6 + [0])
        assert weights(reply)["SGOV"] == 0
        assert 0.08 < min(weights(reply)[fund] for fund in SEVEN[:6]) < max(weights(reply).values()) < 0.35

    (tmp_path / "held.csv").write_text("asset,weight\nSGOV,0.83\nBND,0.1\nVTI,0.07\n")
    text = funds.run(*DECIDE, "--assets", ",".join(SEVEN), "--holdings", tmp_path / "held.csv")
    assert text.startswith("Warning: This trades 1")
    assert text.count("nsrdmm counts SGOV as cash") == 1

    span = ("--from", "2010-01-01", "--to", LAST, "--weights", tmp_path / "w.csv")
    funds.run("backtest", "--strategy", "nsrdmm:risk=auto", "--assets", "VTI,AGG,BIL,SHV", *span)
    held = pd.read_csv(tmp_path / "w.csv").query("strategy != 'equal-weight' and asset in ('BIL', 'SHV')")
    assert (len(held), held["weight"].max()) == (2 * 167, 0)


def test_a_target_is_held_in_2017_and_steered_in_march_2020(funds):
    steer = ("rebalance", "--strategy", "nsrdmm:risk=auto", "--target", funds.target, "--as-of")
    calm = funds.json(*steer, "2017-06-30")
    assert (weights(calm), calm["regime"]["label"]) == ({"AGG": 0.4, "VTI": 0.6}, "calm")
    crash = funds.json(*steer, "2020-03-31", "--holdings", funds.target)
    assert weights(crash)["VTI"] == pytest.approx(0.36)
    assert crash["regime"]["label"] == "stressed"
    assert crash["explanation"]["regime_since"][:7] in ("2020-02", "2020-03")
    assert crash["explanation"]["similar_months"][0]["month"] in ("2008-10", "2008-11")
    for position in crash["positions"]:
        assert sum(position["change"].values()) == pytest.approx(position["weight_after"] - position["weight_before"])


def test_steering_cut_the_fall_of_2008(funds):
    span = ("--from", "2007-06-01", "--to", "2016-03-31")
    reply = funds.json("backtest", "--strategy", "nsrdmm:risk=auto", "target", "--target", funds.target, *span)
    steered, plain, _ = reply["results"]
    assert plain["daily_max_drawdown"] == pytest.approx(0.356, abs=0.005)
    assert steered["daily_max_drawdown"] < 0.7 * plain["daily_max_drawdown"]
    assert steered["sharpe"] > plain["sharpe"]
