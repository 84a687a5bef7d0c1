import datetime

import numpy as np
import pandas as pd
import pytest
from conftest import LAST, TEN, load_simulation, refusal, simple

from ballast.v1.mandate_pb2 import Mandate
from harness import wait_until


def gauge(stack, name):
    return float(stack.metrics().split(f"\n{name} ")[1].split()[0])


def test_a_track_is_the_backtest_of_its_standing_decisions_whatever_is_renamed(empty):
    load_simulation(empty)
    options = ("--assets", TEN, "--from", "2022-01-01", "--to", LAST, "--lag-days", 0, "--cost-bps", 20)
    backtest = empty.json("backtest", "--strategy", "inverse-volatility", *options)
    for date in backtest["dates"][:-1]:
        fields = {"as_of": date, "portfolio": "p", "mandate": Mandate(cost_bps=20)}
        wrong = empty.allocation.Rebalance(simple(strategy="min-variance", **fields))
        empty.allocation.Rebalance(simple(strategy="inverse-volatility", supersedes=wrong.decision_id, **fields))
    empty.run("prices", "rename", "SIM01", "RENAMED")

    reply = empty.json("performance", "p")
    assert "live" not in reply
    track = reply["simulated"]
    assert [point["date"] for point in track["points"]] == backtest["dates"]
    for name, result in zip(("portfolio", "equal_weight"), backtest["results"], strict=True):
        assert np.log1p(track[name]["total_return"]) == pytest.approx(result["log_return"], abs=1e-4)
        assert track[name]["volatility"] == pytest.approx(result["daily_volatility"], abs=1e-4)
        assert track[name]["max_drawdown"] >= result["max_drawdown"] - 1e-4  # it is measured daily
        traded = [point[name]["traded"] for point in track["points"][2:]]
        assert np.mean(traded) == pytest.approx(result["traded_per_month"], rel=0.05)
    assert track["forecast_volatility"] == pytest.approx(backtest["results"][0]["forecast_volatility"], rel=0.02)
    assert "no decisions" in refusal(empty, "performance", "q")


def test_a_live_portfolio_is_followed_as_prices_arrive_and_kept_apart_from_its_simulated_past(empty):
    today = pd.Timestamp(datetime.datetime.now(datetime.UTC).date())
    days = pd.date_range(end=today, periods=700, name="date")
    returns = pd.DataFrame(np.random.default_rng(1).normal(0, 0.01, (700, 2)), days, ["A", "B"])
    returns.iloc[-60:] *= 4
    prices = 100 * (1 + returns).cumprod()

    def load(frame):
        frame.to_csv(empty.home / "prices.csv")
        empty.run("prices", "import", empty.home / "prices.csv")

    name = 'fund "1"\\ <b>'
    load(prices[:-60])
    empty.run(
        "rebalance", "--strategy", "equal-risk", "--assets", "A,B", "--portfolio", name, "--as-of", days[-200].date()
    )
    command = (
        "rebalance",
        "--strategy",
        "inverse-volatility",
        "--assets",
        "A,B",
        "--portfolio",
        name,
        "--max-price-age",
        61,
    )
    held = np.array([position["weight"] for position in empty.json(*command)["positions"]])
    assert empty.json("performance", name)["live"]["points"][0]["date"] == str(days[-2].date())
    wait_until(lambda: empty.json("status")["stale_assets_in_use"] == ["A", "B"])

    # As if that decision had been made sixty days ago.
    empty.sql("UPDATE allocations SET starts_on = %s WHERE NOT simulated", days[-61].date())
    load(prices)
    reply = empty.json("performance", name)
    assert reply["simulated"]["points"][-1]["date"] == reply["live"]["points"][0]["date"]
    value = prices[-61:] / prices.iloc[-61] @ held
    assert reply["live"]["portfolio"]["total_return"] == pytest.approx(value.iloc[-1] - 1)
    assert reply["live"]["portfolio"]["max_drawdown"] == pytest.approx((1 - value / value.cummax()).max())
    trough = (value / value.cummax()).idxmin()
    dates = [str(value[:trough].idxmax().date()), str(trough.date())]
    assert [reply["live"]["portfolio"][f"drawdown_{end}_date"] for end in ("peak", "trough")] == dates
    assert "  ".join(dates) in empty.run("performance", name)

    wait_until(lambda: gauge(empty, "ballast_risk_ratio") > 3)
    assert gauge(empty, "ballast_rebalance_age_seconds") == 60 * 86400
    assert gauge(empty, "ballast_stale_assets_in_use") == gauge(empty, "ballast_held_assets_in_use") == 0
    assert r'portfolio="fund \"1\"\\ <b>"' in empty.metrics()
    assert f"most above its risk forecast {name}" in empty.run("status")
    prices.loc[days[-3] :, "A"] /= 100
    load(prices)
    assert gauge(empty, "ballast_held_assets_in_use") == 1


def test_a_job_that_nobody_takes_is_stalled_and_labels_are_bounded(empty):
    load_simulation(empty)
    empty.run("down")
    empty.up("--no-trainer")
    assert gauge(empty, "ballast_job_stalled_seconds") == 0
    empty.run("train")
    empty.sql("UPDATE jobs SET progressed_at = now() - interval '1 hour'")
    assert gauge(empty, "ballast_job_stalled_seconds") >= 3600
    for n in range(30):
        empty.allocation.Rebalance(simple(portfolio=f"p{n}", as_of="2023-01-31"))
    wait_until(lambda: empty.sql("SELECT count(*) FROM dashboards.portfolios") == [(30,)])
    assert empty.metrics().count("\nballast_portfolio_sharpe{") == 2 * 20


def test_an_emptied_table_of_regimes_is_filled_again(empty):
    load_simulation(empty)
    empty.train("nsrdmm", "--until", "2020-12-31", "--promote", steps=40)
    query = "SELECT count(*), sum(stress ORDER BY stress) FROM regimes"
    wait_until(lambda: empty.sql(query)[0][0] > 0)
    before = empty.sql(query)
    empty.sql("DELETE FROM regimes")
    wait_until(lambda: empty.sql(query)[0][0] > 0)
    assert empty.sql(query) == before
