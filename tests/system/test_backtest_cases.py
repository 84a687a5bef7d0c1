"""Halts, holidays, falls within a month and bills, on the outside data, each with its right answer."""

import math

import pandas as pd
import pytest
from conftest import refusal

from harness import running

WALK = ("backtest", "--strategy", "equal-weight", "--from", "2022-12-01", "--to", "2023-12-29", "--cost-bps", 0)
FUNDS = "VTI,VXUS,BND,TIP,VNQ,GLD,SGOV"
BILLS = ("backtest", "--strategy", "min-variance", "--assets", FUNDS, "--from", "2022-01-01", "--to", "2023-12-31")


@pytest.fixture(scope="module")
def cases(data):
    with running() as stack:
        names = ("halt-loss", "long-holiday", "split-in-hole", "drawdown")
        for name in names:
            stack.run("prices", "import", data.parent / "cases" / name / "prices.csv")
        stack.alerts = {alert["asset"]: alert for alert in stack.json("prices", "alerts")["alerts"]}
        yield stack


def walk(stack, assets):
    return stack.json(*WALK, "--assets", assets)["results"][0]


def test_a_halted_stock_cannot_be_sold_before_its_fall(cases):
    cases.run("prices", "accept", "HA_HALTED", cases.alerts["HA_HALTED"]["date"])
    result = walk(cases, "HA_HALTED,HA_OTHER")
    assert math.expm1(result["log_return"]) == pytest.approx(-0.416, abs=5e-4)
    assert (result["halts"], result["delistings"], result["failed_months"]) == (1, 0, 0)


def test_a_closed_exchange_is_no_delisting(cases):
    result = walk(cases, "LH_ASIA,LH_HOME")
    assert math.expm1(result["log_return"]) == pytest.approx(0.073, abs=5e-4)
    assert (result["delistings"], result["failed_months"]) == (0, 0)


def test_a_split_inside_a_gap_is_an_alert(cases):
    assert (cases.alerts["SH_SPLIT"]["kind"], cases.alerts["SH_SPLIT"]["date"]) == ("jump", "2023-05-25")
    assert "`ballast prices accept SH_SPLIT 2023-05-25`" in refusal(cases, *WALK, "--assets", "SH_SPLIT,SH_OTHER")


def test_a_fall_within_a_month_is_a_drawdown(cases):
    result = walk(cases, "DD_A,DD_B")
    assert result["daily_max_drawdown"] == pytest.approx(0.258, abs=5e-4)
    assert result["max_drawdown"] == pytest.approx(0.006, abs=5e-4)
    assert "25.8%" in cases.run(*WALK, "--assets", "DD_A,DD_B")


def test_spy_fell_by_a_third_in_2020(empty, data):
    empty.run("prices", "import", data / "etf-multi-asset.csv.gz")
    command = (
        "backtest",
        "--strategy",
        "equal-weight",
        "--assets",
        "SPY",
        "--from",
        "2019-12-01",
        "--to",
        "2020-12-31",
    )
    closes = pd.read_csv(data / "etf-multi-asset.csv.gz", index_col=0)["SPY"]
    fall = empty.json(*command)["results"][0]["worst_drawdown"]
    assert (fall["peak_date"], fall["trough_date"], fall["recovery_date"]) == ("2020-02-19", "2020-03-23", "2020-08-10")
    assert fall["depth"] == pytest.approx(1 - closes["2020-03-23"] / closes["2020-02-19"])
    assert "33.7%" in empty.run(*command)


def test_holding_bills_is_not_better_than_equal_weights(empty, data):
    empty.run("prices", "import", data / "funds-60.csv.gz")
    unknown = empty.json(*BILLS)
    assert unknown["cash_series"] == ""
    assert unknown["results"][0]["against_equal_weight"]["verdict"] == "VERDICT_DEPENDS_ON_CASH_RATE"
    assert unknown["results"][0]["sharpe"] > 4
    printed = empty.run(*BILLS)
    assert "taken as zero" in printed
    assert "--cash-rate" in printed
    assert "No strategy was shown to be better than 1/N" in " ".join(printed.split())

    empty.run("prices", "import", data / "tbill-3m.csv.gz", "--cash-rate")
    rates = pd.read_csv(data / "tbill-3m.csv.gz", index_col=0).loc["2022-02":"2023-12", "TBILL3M"]
    for options, series in (((), "CASH_RATE"), (("--cash-series", "BIL"), "BIL")):
        reply = empty.json(*BILLS, *options, "--returns", empty.home / "returns.csv")
        assert reply["cash_series"] == series
        cash = pd.Series(reply["cash_returns"])
        assert 1200 * cash.mean() == pytest.approx(rates.mean(), abs=0.5)
        result = reply["results"][0]
        excess = pd.Series(result["portfolios"][0]["monthly_returns"]) - cash
        assert result["sharpe"] == pytest.approx(excess.mean() / excess.std() * 12**0.5)
        assert excess.std() * 12**0.5 < 0.005
        assert result["against_equal_weight"]["verdict"] == "VERDICT_NO_RISK"
