import json
import re
import subprocess

import pandas as pd
import pytest
from conftest import TEN, load_simulation, refusal, weights

from harness import Stack

PERIOD = ("--from", "2021-01-01", "--to", "2023-12-31")


def test_results_come_in_the_order_asked_with_equal_weights_added(shared):
    command = (
        "backtest",
        "--strategy",
        "nsrdmm",
        "--strategy",
        "min-variance:risk=ewma",
        "--random",
        4,
        "--size",
        5,
        *PERIOD,
    )
    reply = shared.json(*command)
    assert [result["strategy"] for result in reply["results"]] == ["nsrdmm", "min-variance:risk=ewma", "equal-weight"]
    assert (reply["cost_bps"], reply["lag_days"], reply["dates"][0], reply["dates"][-1]) == (
        10,
        1,
        "2021-01-29",
        "2023-12-29",
    )
    first = reply["results"][0]
    assert first["sharpe"] == pytest.approx(sum(one["sharpe"] for one in first["portfolios"]) / 4)
    assert first["against_equal_weight"]["summary"] in shared.run(*command)


def test_a_model_cannot_be_tested_on_what_it_has_seen_unless_that_is_labelled(shared):
    command = ("backtest", "--strategy", "nsrdmm", "--assets", TEN, "--from", "2020-01-01", "--to", "2021-12-31")
    assert "has seen prices up to 2020-12-31" in refusal(shared, *command)
    assert "IN SAMPLE" in shared.run(*command, "--in-sample")


def test_exported_weights_are_what_rebalance_returns(shared, tmp_path):
    (tmp_path / "m.json").write_text(json.dumps({"max_weight": 0.14, "cost_bps": 5}))
    common = ("--strategy", "nsrdmm", "--assets", TEN, "--mandate", tmp_path / "m.json")
    reply = shared.json(
        "backtest", *common, *PERIOD, "--lag-days", 0, "--weights", tmp_path / "w.csv", "--returns", tmp_path / "r.csv"
    )
    table = (
        pd.read_csv(tmp_path / "w.csv")
        .query("strategy == 'nsrdmm'")
        .pivot(index="date", columns="asset", values="weight")
    )
    prices = pd.read_csv(shared.home / "prices.csv", index_col=0)[table.columns]
    before, date = table.index[20:22]
    drifted = table.loc[before] * prices.loc[date] / prices.loc[before]
    # A backtest decides on weights. The target for an account is a share of what its costs leave, and differs slightly.
    (drifted / drifted.sum()).rename("weight").rename_axis("asset").to_csv(tmp_path / "h.csv")
    live = shared.json("rebalance", *common, "--as-of", date, "--holdings", tmp_path / "h.csv", "--preview")
    assert weights(live) == pytest.approx(table.loc[date].to_dict(), abs=1e-9)
    returns = pd.read_csv(tmp_path / "r.csv").query("strategy == 'nsrdmm'")["return"]
    assert returns.mean() / returns.std() * 12**0.5 == pytest.approx(reply["results"][0]["sharpe"])


def test_retraining_uses_only_what_was_known_and_promotes_nothing(empty):
    load_simulation(empty)
    command = (
        "backtest",
        "--strategy",
        "sac",
        "--assets",
        TEN,
        *PERIOD,
        "--retrain-every",
        12,
        "--set",
        "steps=30",
        "--weights",
        empty.home / "w.csv",
    )
    result = empty.json(*command)["results"][0]
    assert (result["in_sample"], result["failed_months"], result["models"][0]["last_seen_date"]) == (
        False,
        0,
        "2023-01-31",
    )
    assert empty.json("models", "list")["models"] == []
    assert len(empty.json("jobs", "list")["jobs"]) == 1


def test_regimes_and_scenarios_come_from_the_serving_model(shared):
    months = shared.json("regimes", "--from", "2020-11-01", "--to", "2021-02-28")["months"]
    assert [(month["date"], month["in_sample"]) for month in months] == [
        ("2020-11-30", True),
        ("2020-12-31", False),
        ("2021-01-31", False),
        ("2021-02-28", False),
    ]
    reply = shared.json("rebalance", "--assets", TEN, "--as-of", "2021-01-31")
    assert (
        shared.json("regimes", "--assets", TEN, "--from", "2021-01-01", "--to", "2021-01-31")["months"][0]["regime"]
        == reply["regime"]
    )
    outlook = shared.json("scenarios", "--decision", reply["decision_id"])
    assert outlook["volatility"] * 12**0.5 == pytest.approx(reply["forecast_volatility"], rel=0.1)


@pytest.mark.parametrize("count", [1, 4])
def test_the_reports_charts_summarise_the_exported_months(shared, tmp_path, count):
    files = [word for name in ("report", "returns", "weights") for word in (f"--{name}", tmp_path / name)]
    reply = shared.json("backtest", "--strategy", "hrp", "--random", count, "--size", 3, *PERIOD, *files)
    years = (pd.Timestamp(reply["dates"][-1]) - pd.Timestamp(reply["dates"][0])).days / 365.25
    falls = pd.DataFrame([one["monthly_drawdowns"] for one in reply["results"][0]["portfolios"]])
    series = json.loads(re.search('id="series">(.*?)</script>', (tmp_path / "report").read_text())[1])
    months = pd.read_csv(tmp_path / "returns").query("strategy == 'hrp'")
    returns = months.pivot(index="date", columns="portfolio", values="return")
    growth = (1 + returns).cumprod()
    month_end_falls = 1 - growth / growth.cummax().clip(lower=1)
    assert (falls.T.to_numpy() >= month_end_falls.to_numpy() - 1e-12).all()
    rolling = returns.rolling(series["sharpe_window"])
    expected = {
        "growth_low": [1, *growth.quantile(0.1, axis=1)],
        "growth": [1, *(growth ** (1 / years)).mean(axis=1) ** years],
        "growth_high": [1, *growth.quantile(0.9, axis=1)],
        "drawdown": [0, *-falls.mean()],
        "rolling_sharpe": (rolling.mean() / rolling.std() * 12**0.5).dropna().mean(axis=1),
        "weight_quartiles": pd.read_csv(tmp_path / "weights")
        .query("strategy == 'hrp'")["weight"]
        .quantile([0, 0.25, 0.5, 0.75, 1]),
    }
    assert series["strategies"][0] == {name: pytest.approx(list(values)) for name, values in expected.items()}


def test_the_demo_ends_with_orders_and_a_report_and_leaves_nothing_running(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t").mkdir()
    stack = Stack(tmp_path / "unused", {"BALLAST_DATABASE_URL": "host=/nowhere", "TMPDIR": str(tmp_path / "t")})
    output = stack.run("demo")
    assert "SIMULATED" in output
    assert "shortened schedule" in output
    assert len(pd.read_csv("ballast-demo-orders.csv")) == 10
    assert sorted(path.name for path in tmp_path.rglob("*")) == [
        "ballast-demo-orders.csv",
        "ballast-demo-report.html",
        "t",
    ]
    assert subprocess.run(["pgrep", "-f", str(tmp_path)], check=False).returncode == 1
