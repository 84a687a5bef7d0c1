"""Forecasts of risk through the command line: other calendars, near twins, and the caller's own factor model."""

import json

import numpy as np
import pandas as pd
import pytest
from conftest import LAST, load_simulation, refusal, weights

from harness import running

FORECASTERS = ("auto", "factor", "two-speed", "ewma", "sample", "ledoit-wolf", "nsrdmm")


def decide(stack, held, *options, risk="auto", as_of=LAST):
    """The reply for a portfolio that is to keep these weights."""
    (stack.home / "held.csv").write_text("asset,weight\n" + "".join(f"{a},{w}\n" for a, w in held.items()))
    target = ("--target", stack.home / "held.csv", "--strategy", f"target:risk={risk}")
    return stack.json("rebalance", "--preview", "--in-sample", "--as-of", as_of, *target, *options)


def volatility(stack, held, **options):
    return decide(stack, held, **options)["forecast_volatility"]


def tracking_error(stack, held, benchmark, **options):
    text = ",".join(f"{asset}={weight}" for asset, weight in benchmark.items())
    return decide(stack, held, "--benchmark", text, **options)["forecast_tracking_error"]


def steps(dates, volatility, seed, per_year=252):
    """Prices whose every return is one step up or down."""
    signs = np.random.default_rng(seed).choice([-1, 1], len(dates))
    return pd.Series(100 * np.exp(np.cumsum(signs * volatility / per_year**0.5)), dates)


def store(stack, *options, **series):
    pd.DataFrame(series).rename_axis("date").to_csv(stack.home / "new.csv")
    stack.run("prices", "import", stack.home / "new.csv", *options)


@pytest.fixture(scope="module")
def mixed():
    """A serving model; and, stored after it was trained, a coin, a fund priced a day late, and a near twin."""
    with running() as stack:
        load_simulation(stack)
        assert stack.train("nsrdmm", "--until", "2020-12-31", "--promote", steps=40)["serving"]
        stack.regimes = stack.json("regimes", "--from", "2023-01-01")["months"]
        stock = pd.read_csv(stack.home / "prices.csv", index_col=0, parse_dates=True)["SIM01"]
        coin = steps(pd.date_range("2020-01-01", LAST), 0.6, 1, 365.25)
        store(stack, COIN=coin, LATE=stock.shift(1), TWIN=stock * steps(stock.index, 0.002, 2) / 100)
        yield stack


@pytest.mark.parametrize("risk", FORECASTERS)
def test_a_coin_has_its_own_risk_and_leaves_a_stocks_alone(mixed, risk):
    both = decide(mixed, {"SIM01": 1}, "--assets", "SIM01,COIN", "--benchmark", "COIN", risk=risk)
    assert both["forecast_volatility"] == pytest.approx(volatility(mixed, {"SIM01": 1}, risk=risk), rel=0.002)
    assert volatility(mixed, {"COIN": 1}, risk=risk) == pytest.approx(0.6, rel=0.01)


@pytest.mark.parametrize("risk", ["auto", "factor", "two-speed", "nsrdmm"])
def test_a_near_twin_meets_a_cap_on_tracking_error_and_a_late_fund_diversifies_nothing(mixed, risk, tmp_path):
    mandate = {"benchmark": {"SIM01": 1}, "max_tracking_error": 0.01}
    (tmp_path / "m.json").write_text(json.dumps(mandate))
    assets = ("--assets", "TWIN,SIM02,SIM03,SIM04,SIM05", "--mandate", tmp_path / "m.json")
    assert decide(mixed, {"TWIN": 1}, *assets, risk=risk)["forecast_tracking_error"] == pytest.approx(0.002, rel=0.3)
    pair = volatility(mixed, {"SIM01": 0.5, "LATE": 0.5}, risk=risk)
    assert pair == pytest.approx(volatility(mixed, {"SIM01": 1}, risk=risk), rel=0.03)


def test_scenarios_of_a_coin_have_its_volatility(mixed, tmp_path):
    (tmp_path / "w.csv").write_text("asset,weight\nCOIN,1\n")
    reply = mixed.json("scenarios", "--weights", tmp_path / "w.csv", "--as-of", LAST, "--paths", 20000)
    assert reply["volatility"] * 12**0.5 == pytest.approx(0.6, rel=0.05)


def test_the_regime_is_read_on_the_assets_that_the_model_was_trained_on(mixed):
    assert len(mixed.regimes) == 12
    assert mixed.json("regimes", "--from", "2023-01-01")["months"] == mixed.regimes


def test_a_backtest_annualises_a_coin_by_its_own_days(mixed):
    walk = ("--assets", "COIN", "--from", "2022-01-01", "--to", LAST, "--lag-days", 0)
    result = mixed.json("backtest", "--strategy", "equal-weight", *walk)["results"][0]
    assert result["daily_volatility"] == pytest.approx(0.6, rel=0.01)


def test_months_dated_at_their_start_raise_a_question_whose_answer_aligns_them(stack):
    ends = steps(pd.date_range("2014-01-31", "2023-11-30", freq="ME"), 0.2, 1, 12)
    store(stack, ENDS=ends, STARTS=ends.set_axis(ends.index.to_period("M").to_timestamp()))
    asked = ("rebalance", "--preview", "--strategy", "equal-weight", "--as-of", "2023-11-30", "--assets", "ENDS,STARTS")
    assert "`ballast prices set STARTS --dated start`" in refusal(stack, *asked)
    stack.run("prices", "set", "STARTS", "--dated", "start")
    assert stack.json(*asked)["forecast_volatility"] == pytest.approx(0.2, rel=0.01)


EXPOSURES = pd.DataFrame(
    {"Value": [0.5, -1.0, 0.0, 2.0], "Market": [1.1, 0.9, 1.0, 1.0]},
    pd.Index(["SIM02", "SIM01", "SIM03", "X"], name="id"),
)
FACTORS = pd.DataFrame([[0.0025, 0.001], [0.001, 0.03]], EXPOSURES.columns, EXPOSURES.columns)
SPECIFIC = pd.Series([0.2, 0.25, 0.15, 0.3], EXPOSURES.index.rename("asset"), name="specific risk")


def factor_options(folder, layout):
    paths = [folder / f"{name}.csv" for name in ("exposures", "factor-covariance", "specific-risk")]
    if layout == "wide":
        for table, path in zip((EXPOSURES, FACTORS, SPECIFIC), paths, strict=True):
            table.to_csv(path)
    else:  # As vendors write them: a row for each number that is not zero, one triangle, and percentages.
        long = EXPOSURES.stack()
        paths[0].write_text("!Model: test\n!Id|Factor|Exposure\n" + long[long != 0].to_csv(sep="|", header=False))
        (1e4 * FACTORS.stack().drop(("Market", "Value"))).to_csv(paths[1], sep="|", header=["VarCovar"])
        (100 * SPECIFIC).to_csv(paths[2], sep="|")
    return [word for path in paths for word in (f"--{path.stem}", path)]


@pytest.mark.parametrize("layout", ["wide", "long"])
def test_the_callers_factor_model_is_taken_as_given_and_splits_the_risk(stack, tmp_path, layout):
    asked = ("rebalance", "--preview", "--as-of", LAST, "--assets", "SIM01,SIM02,SIM03")
    asked += ("--strategy", "min-variance:shorts=true", *factor_options(tmp_path, layout))
    if layout == "long":
        assert "--risk-in-percent" in refusal(stack, *asked)
        asked += ("--risk-in-percent",)
    reply = stack.json(*asked)

    exposures, specific = EXPOSURES.drop("X"), SPECIFIC.drop("X")
    covariance = exposures @ FACTORS @ exposures.T + np.diag(specific**2)
    best = pd.Series(np.linalg.solve(covariance, np.ones(3)), covariance.index)
    best /= best.sum()
    variance = best @ covariance @ best
    assert weights(reply) == pytest.approx(best.to_dict(), abs=1e-8)
    assert reply["forecast_volatility"] == pytest.approx(variance**0.5, rel=1e-9)
    market = (best @ exposures @ FACTORS["Market"]) ** 2 / FACTORS.Market.Market / variance
    own = ((best * specific) ** 2).sum() / variance
    assert reply["risk_split"] == pytest.approx({"market": market, "other_factors": 1 - market - own, "specific": own})
    assert reply["own_estimates"] == ["factor_model"]


def test_a_factor_model_with_a_missing_part_or_the_wrong_unit_is_refused(stack, tmp_path):
    asked = ("rebalance", "--preview", "--as-of", LAST, "--strategy", "equal-risk", "--assets")
    options = factor_options(tmp_path, "wide")
    assert "of SIM04" in refusal(stack, *asked, "SIM01,SIM04", *options)
    assert "--specific-risk" in refusal(stack, *asked, "SIM01", *options[:4])
    assert "too small to be annual and in percent" in refusal(stack, *asked, "SIM01", *options, "--risk-in-percent")
    SPECIFIC.rename("Total Risk").to_csv(options[5])
    assert "total risk" in refusal(stack, *asked, "SIM01", *options)
    (SPECIFIC**2).reset_index(name="idio_var")[["idio_var", "asset"]].to_csv(options[5], index=False)
    own = EXPOSURES.loc["SIM01"]
    expected = (own @ FACTORS @ own + 0.25**2) ** 0.5
    assert stack.json(*asked, "SIM01", *options)["forecast_volatility"] == pytest.approx(expected)
    pd.DataFrame([[1, 0.1], [0.1, 1]], FACTORS.index, FACTORS.columns).to_csv(options[3])
    assert "not correlations" in refusal(stack, *asked, "SIM01", *options)
    FACTORS.to_csv(options[3])
    options[1].write_text("id,factor,exposure\nSIM01,Market,n/a\nSIM01,Value,-1\n")
    assert "line 2: 'n/a' is not a number" in refusal(stack, *asked, "SIM01", *options)
    EXPOSURES.assign(Size=1.5).to_csv(options[1])
    assert "'Size' is not among the factors" in refusal(stack, *asked, "SIM01", *options)


@pytest.fixture(scope="module")
def funds(data):
    with running("--no-trainer") as stack:
        stack.run("prices", "import", data / "funds-60.csv.gz")
        yield stack


@pytest.mark.parametrize(
    ("held", "benchmark"),
    [("AGG", {"BND": 1}), ("HYG", {"JNK": 1}), ("VTI", {"VUG": 0.45, "VTV": 0.43, "VB": 0.12})],
)
def test_real_twins_track_between_what_months_and_days_realised(funds, data, held, benchmark):
    prices = pd.read_csv(data / "funds-60.csv.gz", index_col=0, parse_dates=True).loc["2020-12-31":LAST]
    gap = pd.Series({held: 1}).sub(pd.Series(benchmark), fill_value=0)
    daily = (prices[gap.index].pct_change() @ gap).std() * 252**0.5
    monthly = (prices[gap.index].resample("ME").last().pct_change() @ gap).std() * 12**0.5
    assert min(daily, monthly) / 1.25 < tracking_error(funds, {held: 1}, benchmark) < max(daily, monthly) * 1.25


@pytest.fixture(scope="module")
def world(data):
    with running("--no-trainer") as stack:
        stack.run("prices", "import", data / "world.csv.gz")
        stack.run("prices", "import", data / "ecb-rates.csv.gz", "--exchange-rates", "EUR")
        stack.run("prices", "accept", "--all")
        yield stack


def test_bitcoin_at_a_weight_of_zero_leaves_a_real_stocks_risk(world):
    both = decide(world, {"AAPL": 1}, "--assets", "AAPL,BTC-USD")
    assert both["forecast_volatility"] == pytest.approx(0.194, abs=5e-4)


def test_two_real_listings_of_one_bank_track_each_other(world):
    reply = decide(world, {"0005.HK": 1}, "--benchmark", "HSBC", "--currency", "USD")
    assert 0.02 < reply["forecast_tracking_error"] < 0.12


def test_one_real_index_fund_meets_a_cap_against_another(world, data, tmp_path):
    fund = pd.read_csv(data / "us-3000.csv.gz", index_col=0, usecols=["date", "IVV"]).IVV
    store(world, "--currency", "USD", IVV=fund)
    (tmp_path / "m.json").write_text(json.dumps({"benchmark": {"SPY": 1}, "max_tracking_error": 0.01}))
    asked = ("--assets", "IVV,AAPL,MSFT,JPM,XOM", "--mandate", tmp_path / "m.json", "--strategy", "equal-weight")
    reply = world.json("rebalance", "--preview", "--as-of", LAST, *asked)
    assert reply["forecast_tracking_error"] == pytest.approx(0.01, abs=1e-6)
    assert weights(reply)["IVV"] > 0.8


def test_least_variance_with_shorts_on_all_the_stocks_is_low_and_honestly_forecast(data, tmp_path):
    stocks = pd.read_csv(data / "sp500.csv.gz", index_col=0).loc["2004-02-02":].dropna(axis=1)
    stocks.loc["2011":].to_csv(tmp_path / "stocks.csv")
    with running() as stack:
        stack.run("prices", "import", tmp_path / "stocks.csv")
        stack.run("prices", "accept", "--all")
        walk = ("--assets", ",".join(stocks), "--from", "2016-03-01", "--to", LAST, "--lag-days", 0, "--cost-bps", 0)
        strategies = [f"min-variance:shorts=true,risk={risk}" for risk in ("auto", "two-speed")]
        default, two_speed, _ = stack.json("backtest", "--strategy", *strategies, *walk)["results"]
    assert default["daily_volatility"] < 0.88 * two_speed["daily_volatility"]
    assert default["daily_volatility"] / default["forecast_volatility"] == pytest.approx(1, abs=0.25)
