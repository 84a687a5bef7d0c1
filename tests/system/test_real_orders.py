"""Ordinary requests on real prices, whose orders must reach their target. The checks start from the orders."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import LAST, refusal, weights

from harness import running

DECIDE = ("rebalance", "--preview", "--as-of", LAST)
LIMIT_TOLERANCE = 1e-8


@pytest.fixture(scope="module")
def prices(data):
    """Three years of the stocks that have every close, and of three funds."""
    stocks, funds = (pd.read_csv(data / f"{name}.csv.gz", index_col=0) for name in ("sp500", "funds-60"))
    return stocks.join(funds[["VTI", "BND", "SGOV"]]).loc["2021-01-01":LAST].dropna(axis=1)


@pytest.fixture(scope="module")
def stack(data):
    with running("--no-trainer") as stack:
        stack.run("prices", "import", data / "sp500.csv.gz", data / "funds-60.csv.gz")
        stack.run("prices", "accept", "--all")
        yield stack


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def stocks(prices, count, seed):
    return sorted(np.random.default_rng(seed).choice(prices.columns[:-3], count, replace=False))


def options(strategy, assets, **limits):
    Path("mandate.json").write_text(json.dumps(limits))
    return (*DECIDE, "--strategy", strategy, "--assets", ",".join(assets), "--mandate", "mandate.json")


def holding(prices, shares_of_account, value):
    """Writes whole shares that are worth about those shares of `value`."""
    shares = (pd.Series(shares_of_account) * value / prices.loc[LAST]).dropna().round()
    shares.rename("shares").to_csv("holdings.csv", index_label="asset")
    return "--holdings", "holdings.csv"


def fill(reply, prices, cash, cost_bps=0):
    """The reply's positions, with the weight that its orders lead to and the weight of one share."""
    account = pd.DataFrame(reply["positions"]).set_index("asset")
    price = prices.loc[LAST, account.index]
    traded = pd.Series({order["asset"]: order["shares"] for order in reply["orders"]}, index=account.index).fillna(0)
    assert (traded == traded.round()).all()
    cash -= (traded * price).sum() + cost_bps / 1e4 * (traded.abs() * price).sum()
    worth = (account["shares_before"] + traded) * price
    value = worth.sum() + cash
    assert cash > -1e-6
    assert reply["cash_after"] == pytest.approx(cash, abs=1e-4)
    np.testing.assert_allclose(account["weight_after"], worth / value, rtol=0, atol=1e-12)
    return account.assign(after=worth / value, lot=price / value, traded=traded * price)


def test_a_floor_a_cap_and_costs_leave_a_large_account_on_its_target(stack, prices):
    command = options("min-variance", ["HSY", "MCHP", "MTB", "RL", "WY"], min_weight=0.08, max_weight=0.4, cost_bps=10)
    reply = stack.json(*command, "--cash", 100_000_000)
    account = fill(reply, prices, 1e8, 10)
    assert account.loc["HSY", "weight"] == pytest.approx(0.4)
    assert ((account["after"] - account["weight"]).abs() <= account["lot"]).all()
    assert account["after"].between(0.08 - LIMIT_TOLERANCE, 0.4 + LIMIT_TOLERANCE).all()
    assert reply["cash_after"] < prices.loc[LAST, account.index].sum()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", ["floor and cap", "long-short", "neutral", "groups", "tracking cap"])
def test_two_hundred_stocks_in_whole_shares_are_not_refused(stack, prices, kind, seed):
    assets = stocks(prices, 200, seed)
    limits = {"min_weight": 0.001, "max_weight": 0.02} | {
        "floor and cap": {},
        "long-short": {"min_weight": -0.02, "max_gross": 1.6},
        "neutral": {"min_weight": -0.02, "min_net": 0, "max_net": 0, "max_gross": 2},
        "groups": {"groups": [{"name": f"g{i}", "assets": assets[i::5], "max_weight": 0.21} for i in range(5)]},
        "tracking cap": {"benchmark": dict.fromkeys(assets, 1 / 200), "max_tracking_error": 0.02},
    }[kind]
    strategy = "mean-variance:returns=historical" if kind == "neutral" else "min-variance"
    reply = stack.json(*options(strategy, assets, cost_bps=10, **limits), "--cash", 67e6)
    account = fill(reply, prices, 67e6, 10)
    after = account["after"]
    assert after.abs().sum() > 0.9
    assert (after - account["weight"]).abs().sum() <= account["lot"].sum()
    assert after.between(limits["min_weight"] - LIMIT_TOLERANCE, 0.02 + LIMIT_TOLERANCE).all()
    assert after.abs().sum() <= limits.get("max_gross", 1) + LIMIT_TOLERANCE
    assert after.sum() == pytest.approx(limits.get("max_net", 1), abs=account["lot"].sum())
    for group in limits.get("groups", []):
        assert after[group["assets"]].sum() <= 0.21 + LIMIT_TOLERANCE
    if kind == "tracking cap":
        assert 0.0199 < reply["forecast_tracking_error_after"] <= 0.02 + LIMIT_TOLERANCE


def near_a_benchmark(stack, prices):
    """A request for 300 stocks whose target is 0.3% from 1/N, that target, and the covariance that it gives."""
    assets = stocks(prices, 300, 0)
    covariance = 252 * prices[assets].pct_change().cov()
    covariance.to_csv("risk.csv")
    benchmark = dict.fromkeys(assets, 1 / 300)
    tilted = options("min-variance", assets, benchmark=benchmark, max_tracking_error=0.003)
    target = pd.Series(weights(stack.json(*tilted, "--covariance", "risk.csv")), name="weight")
    target.to_csv("model.csv", index_label="asset")
    command = options("target", assets, benchmark=benchmark)
    return (*command, "--target", "model.csv", "--covariance", "risk.csv", "--min-trade", 8000), target, covariance


def test_a_million_in_cash_is_too_little_for_300_stocks_in_trades_of_8000(stack, prices):
    command, target, _ = near_a_benchmark(stack, prices)
    # At most 125 can be bought, so at least the 175 smallest targets are missed altogether.
    missed = target.nsmallest(175).sum()
    message = refusal(stack, *command, "--cash", 1e6)
    assert float(re.search(r"would leave ([\d.]+)%", message)[1]) / 100 >= missed > 0.2
    size = re.search(r"account of (\d+) would do", message)[1]
    assert stack.json(*command, "--cash", size)["misplaced_weight"] <= 0.2


def test_300_stocks_already_held_stay_near_their_target_and_report_the_orders_tracking_error(stack, prices):
    command, target, covariance = near_a_benchmark(stack, prices)
    reply = stack.json(*command, *holding(prices, target, 920_000), "--cash", 80_000)
    assert reply["forecast_tracking_error"] == pytest.approx(0.003, rel=1e-4)
    account = fill(reply, prices, 80_000)
    distance = account["after"] - account["weight"]
    assert reply["orders"]
    assert (account["traded"].abs() >= 8000)[(account["traded"] != 0) & (account["after"] != 0)].all()
    assert (distance.abs() <= np.maximum(account["lot"], 8000 / reply["account_value"])).all()
    active = account["after"] - 1 / 300
    assert reply["forecast_tracking_error_after"] == pytest.approx(np.sqrt(active @ covariance @ active))
    assert reply["tracking_error_to_target"] == pytest.approx(np.sqrt(distance @ covariance @ distance))
    assert reply["misplaced_weight"] == pytest.approx((distance.abs().sum() + abs(distance.sum())) / 2)


@pytest.mark.parametrize("limits", [{}, {"min_net": 0.99}])
def test_ten_thousand_is_too_little_for_ten_stocks_in_trades_of_5000(stack, prices, limits):
    # At most two can be bought, so at least 80% would be misplaced.
    command = options("equal-weight", stocks(prices, 10, 0), **limits)
    message = refusal(stack, *command, "--cash", 10_000, "--min-trade", 5000)
    assert float(re.search(r"would leave ([\d.]+)%", message)[1]) >= 80
    size, minimum = re.search(r"account of (\d+) would do, and so would a minimum trade of (\d+);", message).groups()
    for cash, min_trade in ((10_000, minimum), (int(size), 5000)):
        account = fill(stack.json(*command, "--cash", cash, "--min-trade", min_trade), prices, cash)
        distance = account["after"] - 0.1
        assert (distance.abs().sum() + abs(distance.sum())) / 2 <= 0.2 + LIMIT_TOLERANCE


def test_a_cost_that_every_portfolio_pays_alike_leaves_the_risks_equal(stack):
    reply = stack.json(*options("equal-risk", ["VTI", "BND", "SGOV"], cost_bps=10), "--cash", 1e7)
    for position in reply["positions"]:
        assert position["weight"] == pytest.approx(position["ideal_weight"], abs=1e-6)
        assert position["risk_contribution"] == pytest.approx(1 / 3, abs=0.002)


@pytest.mark.parametrize("funds", [["VTI", "BND"], ["VTI", "BND", "SGOV"]])
def test_a_small_cost_keeps_max_sharpe_between_a_60_40_and_its_ideal(stack, prices, funds):
    account = holding(prices, {"VTI": 0.6, "BND": 0.4}, 1e6)
    free = stack.json(*options("max-sharpe", funds), *account)
    costly = stack.json(*options("max-sharpe", funds, cost_bps=2), *account)
    for ideal, position in zip(free["positions"], costly["positions"], strict=True):
        assert position["ideal_weight"] == pytest.approx(ideal["weight"], abs=1e-6)
        low, high = sorted((position["weight_before"], ideal["weight"]))
        assert low - 2e-4 <= position["weight"] <= high + 2e-4  # Costs take up to 2e-4 of the account.
    assert costly["positions"][1]["shares_after"] > 0


@pytest.mark.parametrize(
    ("held", "expected"),
    [
        ([0.28, 0.18, 0.18, 0.18, 0.18], [0.2] * 5),
        ([0.24, 0.19, 0.19, 0.19, 0.19], [0.24, 0.19, 0.19, 0.19, 0.19]),
        ([0.31, 0.27, 0.21, 0.21], [0.25, 0.27, 0.24, 0.24]),
    ],
)
def test_an_asset_outside_its_band_goes_to_its_ideal_and_none_passes_it(stack, prices, held, expected):
    assets = ["HSY", "MCHP", "MTB", "RL", "WY"][: len(held)]
    account = holding(prices, dict(zip(assets, held, strict=True)), 1e8)
    reply = stack.json(*options("equal-weight", assets, no_trade_band=0.05), *account)
    assert list(fill(reply, prices, 0)["after"]) == pytest.approx(expected, abs=1e-5)
    assert bool(reply["orders"]) == (held != expected)
