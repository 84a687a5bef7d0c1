"""Against the real files and the Python baselines beside them, where BALLAST_TEST_DATA names their folder."""

import importlib
import io
import itertools
import subprocess

import numpy as np
import pandas as pd
import pytest
from conftest import refusal

from harness import BIN, running

CLASSICAL = [f"{name}:risk=ewma" for name in ("equal-weight", "inverse-volatility", "min-variance", "equal-risk")]
BILL = "U S TREASURY BILL CPN  0.00000 % MTD 2017-04-10 DTD 2017-08-14"
TEST_MONTHS = ("--from", "2016-04-01", "--to", "2023-12-31", "--lag-days", 0)


@pytest.fixture(scope="module")
def baselines(data):
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(data.parent / "baselines")
        patch.setattr("sys.dont_write_bytecode", True)
        market, classical = importlib.import_module("market"), importlib.import_module("classical")
    prices = market.read_prices(data / "sp500.csv.gz")
    return market, classical, prices, market.build_market(prices)


@pytest.fixture(scope="module")
def sp500(data):
    with running() as stack:
        stack.run("prices", "import", data / "sp500.csv.gz")
        stack.alerts = stack.json("prices", "alerts")["alerts"]
        stack.run("prices", "accept", "--all")
        yield stack


def test_features_match_the_baseline(data, baselines):
    module, _, _, market = baselines
    months = market.span(module.TEST)
    assets = module.draw_portfolios(market, 30, 1)[0]
    dates = [market.months[month].end_time.strftime("%F") for month in months]
    command = [BIN / "print_features", data / "sp500.csv.gz", ",".join(market.tickers[i] for i in assets), *dates]
    ours = np.loadtxt(io.StringIO(subprocess.run(command, capture_output=True, text=True, check=True).stdout))
    np.testing.assert_allclose(
        ours[:, :900], market.covariance[np.ix_(months, assets, assets)].reshape(92, -1), rtol=1e-6, atol=1e-9
    )
    np.testing.assert_allclose(
        ours[:, 900:], market.momentum[np.ix_(months, assets)].reshape(92, -1), rtol=0, atol=1e-9
    )


def test_classical_weights_and_scores_match_the_baseline(sp500, baselines, tmp_path):
    module, classical, prices, market = baselines
    months = market.span(module.TEST)
    portfolios = [sorted(one, key=market.tickers.__getitem__) for one in module.draw_portfolios(market, 10, 20)]
    (tmp_path / "p.txt").write_text("\n".join(",".join(market.tickers[i] for i in one) for one in portfolios))
    reply = sp500.json(
        "backtest",
        "--strategy",
        *CLASSICAL,
        "--portfolios",
        tmp_path / "p.txt",
        *TEST_MONTHS,
        "--weights",
        tmp_path / "w.csv",
    )
    forward = np.stack([market.forward[np.ix_(months, one)] for one in portfolios])
    for result, allocate in zip(reply["results"], classical.ALLOCATORS, strict=True):
        expected = np.array([[allocate(c) for c in market.covariance[np.ix_(months, one, one)]] for one in portfolios])
        np.testing.assert_allclose(
            [one["weights"] for one in result["portfolios"]], expected.reshape(20, -1), rtol=0, atol=1e-6
        )
        for name, values in module.score(expected, forward, 0.001).items():
            assert result[name] == pytest.approx(values.mean(), abs=1e-6), name

    held = prices.iloc[:, portfolios[0]]
    ends = reply["dates"]
    daily = pd.concat(
        (held.loc[a:b] / held.loc[a]).mean(axis=1).pct_change().dropna() for a, b in itertools.pairwise(ends)
    )
    assert reply["results"][0]["portfolios"][0]["daily_volatility"] == pytest.approx((252 * (daily**2).mean()) ** 0.5)


@pytest.mark.parametrize(
    ("cost", "expected"), [(0, [0.8688, 0.8568, 0.7248, 0.8570]), (10, [0.8658, 0.8532, 0.7100, 0.8529])]
)
def test_sharpe_ratios_over_200_portfolios_are_the_baselines(sp500, data, cost, expected):
    reply = sp500.json(
        "backtest",
        "--strategy",
        *CLASSICAL,
        "--portfolios",
        data / "portfolios-10.txt",
        *TEST_MONTHS,
        "--cost-bps",
        cost,
    )
    assert [result["sharpe"] for result in reply["results"]] == pytest.approx(expected, abs=1e-4)


def test_the_sp500s_flat_stretches_are_held_and_little_else(sp500, baselines):
    held = [alert["asset"] for alert in sp500.alerts]
    assert {"SW", "AMCR"} <= set(held)
    assert sum(asset in baselines[2].columns for asset in held) <= 5


def test_planted_splits_and_changes_of_unit_are_caught(empty, baselines):
    random = np.random.default_rng(0)
    for factor, least in ((1 / 2, 0.95), (2, 0.95), (1 / 3, 1), (1 / 4, 1), (1 / 10, 1), (1 / 100, 1)):
        prices = baselines[2].copy()
        days = random.integers(1, len(prices), prices.shape[1])
        prices *= np.where(np.arange(len(prices))[:, None] >= days, factor, 1)
        prices.to_parquet(empty.home / "split.parquet")
        reply = empty.json("prices", "import", "--dry-run", empty.home / "split.parquet")
        held = {(alert["asset"], alert["date"]) for series in reply["series"] for alert in series["asset"]["alerts"]}
        caught = [(asset, prices.index[day].strftime("%F")) in held for asset, day in zip(prices, days, strict=True)]
        assert np.mean(caught) >= least, factor


def test_indias_spikes_are_set_aside_and_its_jumps_held(empty, data):
    empty.run("prices", "import", data / "india.csv.gz")
    alerts = pd.DataFrame(empty.json("prices", "alerts")["alerts"])
    assert alerts.query("kind == 'spike'")["date"].value_counts().to_dict() == {"2005-07-28": 10, "2006-09-27": 1}
    assert alerts.query("kind == 'jump'")[["asset", "date"]].values.tolist() == [
        ["NESTLEIND.NS", "2010-01-08"],
        ["TATASTEEL.NS", "2022-06-16"],
    ]


def test_a_backtest_without_survivorship_counts_its_delistings(empty, data):
    empty.run("prices", "import", data / "sp500-point-in-time.csv.gz")
    empty.run("prices", "accept", "--all")
    command = (
        "backtest",
        "--strategy",
        "min-variance",
        "hrp",
        "--random",
        20,
        "--size",
        20,
        "--from",
        "2013-06-01",
        "--to",
        "2018-02-28",
    )
    for result in empty.json(*command)["results"]:
        assert result["delistings"] > 40
        assert (result["failed_months"], result["failed_portfolios"]) == (0, 0)
        assert result["forecast_volatility"] == pytest.approx(result["daily_volatility"], rel=0.15)


def test_monthly_prices_suit_classical_strategies_and_not_learners(empty, data):
    empty.run("prices", "import", data / "industries-monthly.csv.gz")
    command = (
        "backtest",
        "--strategy",
        "equal-risk",
        "--random",
        5,
        "--size",
        10,
        "--from",
        "1990-01-01",
        "--to",
        "2020-12-31",
    )
    result = empty.json(*command)["results"][0]
    assert result["forecast_volatility"] == pytest.approx(result["volatility"], rel=0.1)
    assert "need daily prices" in refusal(empty, "train")


@pytest.mark.parametrize(
    ("name", "options", "asset", "date", "price", "rows"),
    [
        ("alphavantage_aapl", (), "alphavantage_aapl", "2017-05-10", 150.2831, 299),
        ("european_ariva_sap", (), "european_ariva_sap", "2021-05-14", 114.04, 295),
        ("fred_vixcls_dots", ("--indicator",), "VIXCLS", "1990-01-03", 18.19, 290),
        ("investing_dax", (), "investing_dax", "2021-01-29", 13432.87, 299),
        ("long_date_ticker_price", (), "TDG", "2014-12-05", 155.83284, 1999),
        ("long_vega_stocks", (), "AAPL", "2010-03-01", 223.02, 560),
        ("nasdaq_aapl", (), "nasdaq_aapl", "2024-01-08", 185.56, 299),
        ("stooq_aapl", (), "stooq_aapl", "2007-11-19", 20.996, 299),
        ("tiingo_googl", (), "tiingo_googl", "2018-01-08", 1114.21, 10),
        ("wide_pandas_unnamed_index", (), "GME", "2015-10-01", 7.7377, 1794),
        ("yahoo_n225_null_rows", (), "yahoo_n225_null_rows", "2017-05-09", 19843, 288),
        ("yfinance_3row_single", (), "6146.T", "2020-04-13", 6951.76611328125, 297),
    ],
)
def test_each_vendors_prices_are_read(empty, data, name, options, asset, date, price, rows):
    assert int(empty.json("prices", "import", data / f"formats/{name}.csv", *options)["rows_added"]) == rows
    assert f"{date},{price}" in empty.run("prices", "export", asset).splitlines()


def test_vendors_returns_and_hourly_bars_are_refused(shared, data):
    assert "returns" in refusal(shared, "prices", "import", data / "formats/french_factors_daily.csv")
    assert "hourly" in refusal(shared, "prices", "import", data / "formats/yfinance_3row_multi.csv")


@pytest.mark.parametrize(
    ("name", "options", "shares", "cash"),
    [
        ("fidelity_positions", ("--account", "Z00001111"), {"FXAIX": 10.5, "ABCD": 3}, 12.5),
        ("vanguard", (), {"VT": 10, "VWO": 20, "VOO": 100.1, "VTI": 50.5, BILL: 5000}, 543.21),
    ],
)
def test_each_brokers_holdings_are_read(shared, data, name, options, shares, cash):
    command = ("rebalance", "--strategy", "hrp", "--assets", "SIM01", "--as-of", "2023-12-29", "--outside", "keep")
    reply = shared.json(*command, "--fractional", "--holdings", data / f"formats/holdings_{name}.csv", *options)
    account = shared.json("decisions", "show", reply["decision_id"])["request"]["account"]
    assert ({holding["asset"]: holding["shares"] for holding in account["holdings"]}, account["cash"]) == (shares, cash)
