"""A backtest's tables in the terminal, and its CSV files."""

import re

import pandas as pd
import pytest
from conftest import TEN
from report_market import MARKUP, PERIOD, TWELVE, load_market
from test_release import RELEASES, restored

from harness import running


@pytest.fixture(scope="module")
def market():
    with running() as stack:
        stack.prices = load_market(stack)
        yield stack


def backtest(stack, *options):
    """The result, and what is printed for it."""
    result = stack.json("backtest", *options, *PERIOD)
    return result, stack.run("jobs", "show", result["job_id"])


def sections(output):
    """{title: the text under it}"""
    _, *parts = re.split(r"\n(.+)\n-{3,}\n", output)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def cells(section, name):
    """One strategy's cells, over all the blocks of a table."""
    rows = [re.split(" {2,}", line) for line in section.splitlines()]
    return [cell for label, *row in rows if label == name for cell in row]


def test_twelve_strategies_fit_a_terminal_and_every_score_is_in_the_legend(market):
    result, output = backtest(market, "--strategy", *TWELVE, "--random", 2, "--size", 6)
    tables = sections(output)
    verdicts = tables.pop("Could it be luck?")
    assert max(len(line) for text in tables.values() for line in text.splitlines()) <= 80
    for one in result["results"][:-1]:
        assert f"{one['strategy']}: {one['against_equal_weight']['summary']}\n" in verdicts
        assert cells(tables["Return and risk"], one["strategy"])[:4] == [
            f"{one['sharpe']:z.3f}",
            *(f"{one[score]:z.1%}" for score in ("annual_return", "volatility", "daily_max_drawdown")),
        ]
    terms = re.findall(r"^(\S.*?): ", tables["Legend"], re.MULTILINE)
    for title in ("Return and risk", "Against the yardstick, 1/N", "In more detail", "Trading"):
        headings = " ".join(line for line in tables[title].splitlines() if line.startswith(" "))
        assert set(headings.split()) <= set(" ".join(terms).split())


def test_the_conclusion_comes_first_and_says_when_prices_are_simulated(market):
    output = market.run("backtest", "--strategy", "min-variance", "--assets", "STEADY,NOISY1,NOISY2", *PERIOD)
    assert output.startswith("min-variance did best, and its lead over 1/N is unlikely to be luck.\n")
    assert "SIMULATED" not in output
    output = market.run("backtest", "--strategy", "hrp", "--assets", TEN, "--from", "2023-06-01", "--to", "2023-12-31")
    assert "did best, but there is too little history to tell that from luck." in output.splitlines()[0]
    assert "SIMULATED" in output


def test_a_yardstick_that_did_best_or_tied_is_said_to_have(market):
    (market.home / "steady.csv").write_text("asset,weight\nSTEADY,1\n")
    against = ("--benchmark", market.home / "steady.csv", *PERIOD)
    output = market.run("backtest", "--strategy", "equal-weight", "--assets", "NOISY1,NOISY2", *against)
    assert output.startswith("The benchmark did best, and its lead over 1/N is unlikely to be luck.\n")
    (market.home / "halves.csv").write_text("asset,weight\nNOISY1,0.5\nNOISY2,0.5\n")
    output = market.run("backtest", "--strategy", "target", "--target", market.home / "halves.csv", *PERIOD)
    assert output.startswith("1/N and target did equally well.\n")


def test_a_benchmark_heads_each_table_with_the_years_and_the_crises(market, tmp_path):
    files = ("--benchmark", market.home / "benchmark.csv", "--returns", tmp_path / "r.csv")
    result, output = backtest(market, "--strategy", "hrp", "--assets", "W02,W03,W04", *files)
    tables = sections(output)
    hrp = result["results"][0]
    active = tables["Against the yardstick, the benchmark"]
    assert re.findall(r"^\S+", active, re.MULTILINE) == ["Benchmark", "hrp", "1/N"]
    assert cells(active, "Benchmark") == ["0.0%", "0.0%", "n/a", "1.00"]
    assert cells(active, "hrp") == [
        *(f"{hrp[score]:z.1%}" for score in ("active_return", "tracking_error")),
        *(f"{hrp[score]:z.2f}" for score in ("information_ratio", "beta")),
    ]
    periods = cells(tables["Return in each year"], "hrp") + cells(tables["Return in each crisis"], "hrp")
    assert periods == [f"{value:z.1%}" for value in hrp["period_returns"]]
    assert "2021 (part): From 2021-01-29 to 2021-12-31" in tables["Legend"]
    assert "1/N: " + result["results"][1]["against_benchmark"]["summary"] in output
    exported = pd.read_csv(tmp_path / "r.csv").query("strategy == 'benchmark'")["return"]
    assert list(exported) == pytest.approx(result["benchmark"]["portfolios"][0]["monthly_returns"])


def test_the_drawdown_is_on_daily_prices_with_its_dates_and_a_missing_ratio_is_not_zero(market):
    _, output = backtest(market, "--strategy", "equal-weight", "--assets", "DIP,RISING", "--lag-days", 0)
    tables = sections(output)
    june = market.prices.loc["2022-05-31":"2022-06-30", ["DIP", "RISING"]]
    value = (june / june.iloc[0]).mean(axis=1)
    depth = f"{(1 - value / value.cummax()).max():.1%}"
    assert cells(tables["Return and risk"], "1/N")[3] == depth
    assert cells(tables["When the drawdown came"], "1/N") == [depth, "2022-06-06", "2022-06-13", "2022-06-20"]
    assert cells(tables["In more detail"], "1/N")[1] == "n/a"
    assert "\nn/a: " in tables["Legend"]


def test_delistings_and_halts_are_counted_with_what_a_loss_would_do(market):
    result, output = backtest(market, "--strategy", "equal-weight", "--assets", "W03,GONE,HALTED")
    after = result["results"][0]["annual_return_after_delisting_losses"]
    assert cells(sections(output)["Return and risk"], "1/N")[4] == f"{after:.1%}"
    assert "delisted and was sold at its last price once" in output
    assert "halted asset was frozen, and could not be traded, once" in output


def test_a_name_that_looks_like_a_formula_is_exported_as_text(market, tmp_path):
    backtest(market, "--strategy", "hrp", "--assets", ",".join(MARKUP), "--weights", tmp_path / "w.csv")
    assert set(pd.read_csv(tmp_path / "w.csv")["asset"]) == {*MARKUP[:2], "'=1+1"}


def test_a_result_of_the_first_release_prints_what_it_has_and_no_zeros_for_the_rest():
    with restored(RELEASES[0]) as stack:
        ((job,),) = stack.sql("SELECT id FROM jobs WHERE kind = 'backtest' AND ended_at IS NOT NULL")
        hrp = stack.json("jobs", "show", job)["backtest"]["results"][0]
        tables = sections(stack.run("jobs", "show", job))
    assert list(tables) == ["Return and risk", "In more detail", "Trading", "Legend", "Could it be luck?"]
    assert cells(tables["Return and risk"], "hrp")[::3] == [f"{hrp['sharpe']:.3f}", f"{hrp['max_drawdown']:.1%}"]
    assert "Month-end fall: " in tables["Legend"]
    assert "Drawdown" not in "".join(tables.values())
