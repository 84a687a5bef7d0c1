"""A user's own weights and signals, against calculations that follow the manual and share no code with Ballast."""

import json

import numpy as np
import pandas as pd
import pytest
from conftest import LAST, TEN
from scipy.optimize import minimize

BASIS_POINT = 1e-4
FIRST = "2018-12-31"
PERIOD = ("--from", FIRST, "--to", LAST)
MEAN_VARIANCE = "mean-variance:risk=sample"


@pytest.fixture(scope="module")
def prices(shared):
    return pd.read_csv(shared.home / "prices.csv", index_col=0)


def month_ends(prices):
    return prices.loc[FIRST:LAST].groupby(lambda date: date[:7]).tail(1).index


def week_ends(prices):
    return prices.loc[FIRST:LAST].groupby(lambda date: pd.Timestamp(date).to_period("W")).tail(1).index


def walk(prices, decision_dates, decide, cost=0.001, lag=1):
    """The value of an account of shares and cash on each day. `decide` gives weights, or None to leave it alone."""
    shares, cash, due, values = np.zeros(prices.shape[1]), 1.0, {}, {}
    for day, (date, row) in enumerate(prices.loc[FIRST:LAST].iterrows()):
        closes = row.to_numpy()
        values[date] = value = shares @ closes + cash
        if date in decision_dates and date != LAST:
            due[day + lag] = decide(date, shares * closes / value)
        if (target := due.get(day)) is not None:
            value -= cost * abs(target * value - shares * closes).sum() if shares.any() else 0
            shares, cash = target * value / closes, (1 - target.sum()) * value
    return pd.Series(values)


def annual(values):
    years = (pd.Timestamp(LAST) - pd.Timestamp(FIRST)).days / 365.25
    return (values[LAST] / values[FIRST]) ** (1 / years) - 1


def written(folder, name, contents):
    path = folder / name
    if isinstance(contents, pd.DataFrame):
        contents = contents.to_csv(index_label="date")
    path.write_text(contents if isinstance(contents, str) else json.dumps(contents))
    return path


def random_signal(prices, seed=1):
    """Persistent, so that costs hold some trades back, and dated between the decisions."""
    dates = prices.loc["2018-12-01":].index[::17]
    steps = np.random.default_rng(seed).normal(0, 0.02, (len(dates), 10))
    return pd.DataFrame(0.08 + steps.cumsum(0), dates, TEN.split(",")).round(6)


def best_weights(mean, covariance, low, high, slope=0):
    """The most (mean - slope)'w - 5 w'Cw, fully invested and within the bounds."""
    result = minimize(
        lambda w: (100 * (5 * w @ covariance @ w - (mean - slope) @ w), 100 * (10 * covariance @ w - mean + slope)),
        (low + high) / 2,
        jac=True,
        method="SLSQP",
        bounds=list(zip(low, high, strict=True)),
        constraints={"type": "eq", "fun": lambda w: w.sum() - 1, "jac": np.ones_like},
        options={"ftol": 1e-13, "maxiter": 500},
    )
    assert abs(result.x.sum() - 1) < 1e-8
    return result.x


@pytest.mark.parametrize("lag", [0, 1])
def test_a_quarterly_60_40_with_bands_matches_pandas(shared, prices, tmp_path, lag):
    model, trades = np.array([0.6, 0.4]), []

    def decide(date, held):
        trades.append(abs(held - model).max() > 0.05)
        return model if trades[-1] else None

    values = walk(prices[["SIM01", "SIM02"]], month_ends(prices)[::3], decide, lag=lag)
    assert 3 < sum(trades) < len(trades) - 3, "the bands must both hold and give way"
    target = written(tmp_path, "model.csv", "asset,weight\nSIM01,60%\nSIM02,40%\n")
    mandate = written(tmp_path, "bands.json", {"no_trade_band": 0.05, "cost_bps": 10})
    reply = shared.json("backtest", "--target", target, "--mandate", mandate, "--every", 3, "--lag-days", lag, *PERIOD)
    result = reply["results"][0]
    assert result["annual_return"] == pytest.approx(annual(values), abs=BASIS_POINT)
    assert result["daily_max_drawdown"] == pytest.approx((1 - values / values.cummax()).max(), abs=BASIS_POINT)


def test_a_dated_signal_under_mean_variance_with_costs_matches_scipy(shared, prices, tmp_path):
    signal, cap, cost, held_back = random_signal(prices), 0.25, 0.002, []
    daily = np.log(prices[signal.columns]).diff()

    def decide(date, held):
        forecast = signal.loc[:date].iloc[-1].to_numpy() / 12, 21 * daily.loc[:date].tail(756).cov().to_numpy()
        ideal = best_weights(*forecast, np.zeros(10), np.full(10, cap))
        # Between a holding and its ideal a trade has one sign, so its cost is linear.
        low, high = np.minimum(held, ideal), np.minimum(np.maximum(held, ideal), cap)
        target = best_weights(*forecast, np.minimum(low, high), high, cost * np.sign(ideal - held))
        held_back.append(abs(target - ideal).sum())
        return target

    values = walk(prices[signal.columns], month_ends(prices), decide, cost, lag=0)
    assert np.mean(held_back) > 0.05, "costs must matter"
    mandate = written(tmp_path, "caps.json", {"max_weight": cap, "cost_bps": 1e4 * cost})
    options = ("--signal", written(tmp_path, "signal.csv", signal), "--mandate", mandate, "--lag-days", 0)
    result = shared.json("backtest", "--strategy", MEAN_VARIANCE, *options, *PERIOD)["results"][0]
    assert result["failed_months"] == 0
    assert result["annual_return"] == pytest.approx(annual(values), abs=BASIS_POINT)


@pytest.mark.parametrize(
    ("first_changed", "first_decision"), [("2021-06-30", "2021-06-30"), ("2021-07-01", "2021-07-30")]
)
def test_changing_the_signal_after_a_date_changes_nothing_before_it(
    shared, prices, tmp_path, first_changed, first_decision
):
    signal = random_signal(prices).reindex(prices.index).ffill().dropna()
    changed = signal.copy()
    changed.loc[first_changed:] = signal.loc[first_changed:].to_numpy()[:, ::-1]
    paths = []
    for table in (signal, changed):
        options = ("--signal", written(tmp_path, "signal.csv", table), "--returns", tmp_path / "returns.csv")
        reply = shared.json("backtest", "--strategy", "mean-variance", *options, *PERIOD)
        paths.append(reply["results"][0]["portfolios"][0])
    month = reply["dates"].index(first_decision)
    for field, width in (("weights", 10), ("monthly_returns", 1), ("monthly_traded", 1)):
        before, after = (np.reshape(path[field], (-1, width)) for path in paths)
        assert (before[:month] == after[:month]).all()
        assert (before[month] != after[month]).any()


@pytest.mark.parametrize("every", ["1", "week"])
def test_dated_weights_and_a_benchmark_match_pandas(shared, prices, tmp_path, every):
    assets = ["SIM01", "SIM02", "SIM03"]
    rows = {"2018-06-15": [50, 50, None, 0], "2020-03-31": [None, 30, 45, 25], "2022-02-09": [70, 10, 20, None]}
    model = pd.DataFrame.from_dict(rows, "index", columns=[*assets, "cash"])
    dates = month_ends(prices) if every == "1" else week_ends(prices).insert(0, FIRST)
    values = walk(prices[assets], dates, lambda date, _: model.loc[:date, assets].fillna(0).iloc[-1].to_numpy() / 100)
    options = ("--target", written(tmp_path, "model.csv", model[::-1]), "--benchmark", "SIM11", "--every", every)
    reply = shared.json("backtest", *options, *PERIOD)
    assert reply["results"][0]["annual_return"] == pytest.approx(annual(values), abs=BASIS_POINT)
    yardstick = prices.loc[FIRST:LAST, "SIM11"]
    assert reply["benchmark"]["annual_return"] == pytest.approx(annual(yardstick), abs=BASIS_POINT)
    ours, theirs = (series[month_ends(prices)].pct_change().dropna() for series in (values, yardstick))
    expected = {
        "active_return": annual(values) - annual(yardstick),
        "tracking_error": (ours - theirs).std() * 12**0.5,
        "information_ratio": (ours - theirs).mean() / (ours - theirs).std() * 12**0.5,
        "beta": ours.cov(theirs) / theirs.var(),
    }
    assert {name: reply["results"][0][name] for name in expected} == pytest.approx(expected, abs=BASIS_POINT)
