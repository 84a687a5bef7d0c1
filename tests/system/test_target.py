"""A client's own model portfolio, bands, benchmarks, and what the reply says of the orders."""

import json
import math
import re
from pathlib import Path

import pytest
from conftest import LAST, TEN, refusal, weights

from harness import wait_until

DECIDE = ("rebalance", "--as-of", LAST)
# The quotes are round numbers, far from the simulated prices.
QUOTES = ("--quotes", "quotes.csv", "--confirm", "SIM01,SIM02,SIM03")


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    """Three assets at 100 each, uncorrelated, with volatilities of 20%, 10% and 30%."""
    monkeypatch.chdir(tmp_path)
    Path("quotes.csv").write_text("asset,price\nSIM01,100\nSIM02,100\nSIM03,100\nNEW,100\n")
    Path("risk.csv").write_text(",SIM01,SIM02,SIM03\nSIM01,0.04,0,0\nSIM02,0,0.01,0\nSIM03,0,0,0.09\n")
    Path("model.csv").write_text("asset,weight\nSIM01,60%\nSIM02,40%\n")


def mandate(**limits):
    Path("mandate.json").write_text(json.dumps(limits))
    return "--mandate", "mandate.json"


def holdings(**shares):
    Path("holdings.csv").write_text("asset,shares\n" + "".join(f"{asset},{n}\n" for asset, n in shares.items()))
    return "--holdings", "holdings.csv", *QUOTES


def orders(reply):
    return {order["asset"]: order["shares"] for order in reply["orders"]}


def column(reply, name):
    return [position[name] for position in reply["positions"]]


def table(output):
    """The words of the first line that starts with each word."""
    return {line.split()[0]: line.split()[1:] for line in reversed(output.splitlines()) if line}


@pytest.mark.parametrize(
    ("text", "shares", "cash"),
    [
        ("asset,weight\nSIM01,0.6\nSIM02,0.4\n", (600, 400), 0),
        ("SIM01,60\nSIM02,40\nTotal,100\n", (600, 400), 0),
        ("Ticker;Target\nSIM01;57,5%\nSIM02;37,5%\nCash;5%\nTotal;100%\n", (575, 375), 5000),
        ("asset,weight\nSIM01,130\nSIM02,-30\n", (1300, -300), 0),
    ],
)
def test_a_target_and_cash_are_enough_for_orders(stack, text, shares, cash):
    Path("model.csv").write_text(text)
    reply = stack.json(*DECIDE, "--target", "model.csv", "--cash", 100_000, *QUOTES)
    assert reply["strategy"].split(":")[0] == "target"
    assert orders(reply) == dict(zip(("SIM01", "SIM02"), shares, strict=True))
    assert reply["cash_after"] == pytest.approx(cash)
    assert column(reply, "ideal_weight") == pytest.approx([count / 1000 for count in shares])
    assert stack.json("decisions", "show", reply["decision_id"])["request"]["strategy"] == "target"
    assert stack.json("decisions", "replay", reply["decision_id"])["identical"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("SIM01,60\nSIM02,35\n", "model.csv: the weights add up to 95%"),
        ("SIM01,0.6\nSIM02,0.6\nTotal,1.2\n", "model.csv: the weights add up to 120%"),
        ("SIM01,50\nSIM01,50\n", "line 2: 'SIM01' is given twice"),
        ("SIM01,50\nNOPE,50\n", "no prices for 'NOPE'"),
    ],
)
def test_a_bad_target_is_refused(stack, text, words):
    Path("model.csv").write_text(text)
    assert words in refusal(stack, *DECIDE, "--target", "model.csv", "--cash", 1e5)


def test_a_holding_that_the_target_leaves_out_is_sold(stack):
    reply = stack.json(*DECIDE, "--target", "model.csv", *holdings(SIM01=600, SIM03=400))
    assert orders(reply) == {"SIM03": -400, "SIM02": 400}


@pytest.mark.parametrize(
    ("band", "shares", "flow", "expected"),
    [
        ({"no_trade_band": 0.05}, (640, 360), (), {}),
        ({"no_trade_band": 0.05}, (660, 340), (), {"SIM01": -60, "SIM02": 60}),
        ({"relative_band": 0.125}, (640, 360), (), {}),
        ({"relative_band": 0.08}, (640, 360), (), {"SIM01": -40, "SIM02": 40}),
        ({"no_trade_band": 0.05}, (640, 360), ("--deposit", 2000), {"SIM02": 20}),
        ({"no_trade_band": 0.05}, (640, 360), ("--withdraw", 2000), {"SIM01": -20}),
    ],
)
def test_a_60_40_account_is_kept_inside_its_bands(stack, band, shares, flow, expected):
    account = holdings(SIM01=shares[0], SIM02=shares[1])
    reply = stack.json(*DECIDE, "--target", "model.csv", *mandate(**band), *account, *flow)
    assert orders(reply) == expected
    assert column(reply, "ideal_weight") == pytest.approx([0.6, 0.4])


def test_a_benchmark_is_one_asset_a_list_or_a_file_and_the_strategy_target_holds_it(stack):
    hold = (*DECIDE, "--strategy", "target", "--benchmark")
    assert weights(stack.json(*hold, "SIM03")) == {"SIM03": 1}
    for benchmark in ("SIM01=0.6,SIM02=0.4", "SIM01=60%,SIM02=40%", "model.csv"):
        assert weights(stack.json(*hold, benchmark)) == pytest.approx({"SIM01": 0.6, "SIM02": 0.4})
    assert "add up to 90%" in refusal(stack, *hold, "SIM01=0.6,SIM02=0.3")
    assert "has a benchmark already" in refusal(stack, *hold, "SIM03", *mandate(benchmark={"SIM01": 1}))
    assert "--target FILE or --benchmark" in refusal(stack, *DECIDE, "--strategy", "target", "--assets", TEN)
    message = refusal(stack, *DECIDE, "--strategy", "target", *mandate(benchmark={"SIM01": 0.5}))
    assert re.search("add up to 50%.*--target", message)


def test_a_benchmark_is_tracked_with_other_assets(stack):
    command = (*DECIDE, "--strategy", "target", "--assets", "SIM02,SIM01", "--covariance", "risk.csv")
    reply = stack.json(*command, "--benchmark", "SIM01=0.5,SIM03=0.5")
    # The half that cannot be held is shared in inverse proportion to the variances.
    assert column(reply, "asset") == ["SIM02", "SIM01", "SIM03"]
    assert column(reply, "weight") == pytest.approx([0.4, 0.6, 0], abs=1e-7)
    assert reply["forecast_tracking_error"] == pytest.approx(math.sqrt(0.01 * 0.4**2 + 0.04 * 0.1**2 + 0.09 * 0.5**2))
    assert stack.json("decisions", "replay", reply["decision_id"])["identical"]


def test_the_figures_in_the_reply_and_in_print_are_those_of_the_orders(stack):
    Path("model.csv").write_text("SIM01,62\nSIM02,38\n")
    account = (*holdings(SIM03=7, cash=1000), "--assets", "SIM01,SIM02", "--outside", "keep")
    command = (*DECIDE, "--target", "model.csv", "--benchmark", "SIM01", "--covariance", "risk.csv", *account)
    reply = stack.json(*command)
    assert orders(reply) == {"SIM01": 6, "SIM02": 4}
    assert column(reply, "weight") == pytest.approx([0.62, 0.38])
    assert column(reply, "weight_after") == pytest.approx([0.6, 0.4])
    assert column(reply, "risk_contribution") == pytest.approx([0.9, 0.1])
    assert reply["forecast_volatility_after"] == pytest.approx(math.sqrt(0.04 * 0.36 + 0.01 * 0.16))
    assert reply["forecast_tracking_error"] == pytest.approx(0.38 * math.sqrt(0.05))
    assert reply["forecast_tracking_error_after"] == pytest.approx(0.4 * math.sqrt(0.05))
    assert reply["tracking_error_to_target"] == pytest.approx(0.02 * math.sqrt(0.05))
    assert reply["misplaced_weight"] == pytest.approx(0.02)
    assert (reply["own_estimates"], reply["risk_unknown"]) == (["covariance"], False)
    assert [(kept["asset"], kept["shares"]) for kept in reply["kept_holdings"]] == [("SIM03", 7)]

    output = stack.run(*command)
    assert table(output)["asset"] == ["before", "ideal", "target", "after", "risk", "share"]
    assert table(output)["SIM01"] == ["0.00%", "62.00%", "62.00%", "60.00%", "90.0%"]
    assert (table(output)["kept"], table(output)["SIM03"]) == (["outside", "shares"], ["7"])
    for words in ("12.6% after", "benchmark 8.94%", "Misplaced 2.0%", "target 0.45%", "own estimates: covariance"):
        assert words in output


def test_an_asset_with_only_a_quote_is_held_recorded_and_tracked(stack):
    Path("model.csv").write_text("SIM01,60\nNEW,40\n")
    command = ("rebalance", "--as-of", "2023-06-30", "--target", "model.csv", "--cash", 1e5, *QUOTES)
    reply = stack.json(*command, "--portfolio", "young")
    assert orders(reply) == {"NEW": 400, "SIM01": 600}
    assert reply["risk_unknown"]
    assert stack.json("decisions", "replay", reply["decision_id"])["identical"]
    output = stack.run(*command, "--preview")
    assert table(output)["asset"] == ["before", "ideal", "target", "after"]
    assert "Forecast" not in output

    prices = dict(line.split(",")[:2] for line in stack.run("prices", "export", "SIM01").splitlines())
    track = stack.json("performance", "young")["simulated"]
    assert track["portfolio"]["total_return"] == pytest.approx(
        0.6 * (float(prices[LAST]) / float(prices["2023-06-30"]) - 1)
    )
    assert "forecast_volatility" not in track
    wait_until(lambda: "young" in stack.run("status"))
    assert "NEW" in refusal(stack, *command, *mandate(max_volatility=0.5))


def test_a_zero_risk_budget_means_a_zero_weight(stack):
    command = (*DECIDE, "--strategy", "equal-risk", "--assets", "SIM01,SIM02,SIM03", "--covariance", "risk.csv")
    reply = stack.json(*command, *mandate(risk_budgets={"SIM01": 1, "SIM02": 1, "SIM03": 0}))
    assert column(reply, "weight")[:2] == pytest.approx([1 / 3, 2 / 3])
    assert weights(reply)["SIM03"] == 0


@pytest.mark.parametrize(
    ("option", "text", "key"),
    [
        ("--mandate", '{"max_weight": 0.5, "max_weight": 0.9}', "max_weight"),
        ("--mandate", '{"maxWeight": 0.5, "max_weight": 0.9}', "max_weight"),
        ("--mandate", '{"frozen": ["SIM01"], "frozen": ["SIM02"]}', "frozen"),
        ("--mandate", '{"benchmark": {"SIM01": 0.5, "SIM01": 0.5}}', "SIM01"),
        ("--mandate", '{"assets": [{"asset": "SIM01", "asset": "SIM02"}]}', "asset"),
        ("--mandate", '{"groups": [{"assets": ["SIM01"], "min_weight": 0, "minWeight": 0.1}]}', "min_weight"),
        ("--views", '{"views": [{"weights": {"SIM01": 1, "SIM01": -1}, "annual_return": 0.1}]}', "SIM01"),
        ("--views", '{"views": [{"weights": {"SIM01": 1}, "annual_return": 0, "annualReturn": 1}]}', "annual_return"),
    ],
)
def test_a_key_given_twice_is_refused_by_name(stack, option, text, key):
    Path("twice.json").write_text(text)
    message = refusal(stack, *DECIDE, "--strategy", "mean-variance", "--assets", TEN, option, "twice.json")
    assert f"twice.json: the key '{key}' is given twice" in message


def test_a_key_may_come_again_in_another_object_in_either_spelling(stack):
    rules = [{"asset": "SIM01", "max_weight": 0.2}, {"asset": "SIM02", "maxWeight": 0.9}]
    reply = stack.json(*DECIDE, "--target", "model.csv", *mandate(max_weight=0.5, assets=rules))
    assert weights(reply) == pytest.approx({"SIM01": 0.2, "SIM02": 0.8})


@pytest.mark.parametrize(
    ("limits", "advice"),
    [
        ({"no_trade_band": "5%"}, "no_trade_band takes a fraction; for '5%', write 0.05 "),
        ({"assets": [{"asset": "SIM01", "maxWeight": "7.5 %"}]}, "for '7.5 %', write 0.075 "),
        ({"benchmark": {"SIM01": "100%"}}, "benchmark takes a fraction; for '100%', write 1 "),
        ({"cost_bps": "0.1%"}, "cost_bps takes basis points; for '0.1%', write 10 "),
        ({"max_wieght": 0.5}, "'max_wieght' is unknown; the keys allowed there are min_weight, max_weight, assets,"),
        (
            {"assets": [{"name": "SIM01"}]},
            "'name' is unknown in assets[]; the keys allowed there are asset, min_weight, max_weight, cost_bps",
        ),
    ],
)
def test_a_mistake_in_a_mandate_is_answered_with_what_to_write(stack, limits, advice):
    assert advice in refusal(stack, *DECIDE, "--target", "model.csv", *mandate(**limits))


def test_a_rule_forbids_one_fund_and_a_name_may_be_a_percentage(stack):
    group = {"name": "5%", "assets": ["SIM02"], "min_weight": 0.05}
    limits = mandate(assets=[{"asset": "SIM01", "max_weight": 0}], groups=[group])
    reply = stack.json(*DECIDE, "--target", "model.csv", *limits)
    assert weights(reply) == pytest.approx({"SIM01": 0, "SIM02": 1}, abs=1e-7)


def test_the_table_has_a_row_for_cash(stack):
    def cash_row(*options):
        lines = stack.run(*DECIDE, "--target", "model.csv", *options).splitlines()
        return next(line.split()[1:] for line in lines if line.startswith("cash "))

    assert cash_row(*holdings(SIM01=7, SIM02=3)) == ["0.00%", "0.00%", "0.00%", "0.00%", "0.0%"]
    Path("model.csv").write_text("asset,weight\nSIM01,60%\nSIM02,29%\ncash,11%\n")
    account = (*holdings(SIM01=5, SIM02=2), "--cash", 300)
    assert cash_row(*account) == ["30.00%", "11.00%", "11.00%", "10.00%", "0.0%"]
    assert cash_row(*account, *mandate(no_trade_band=0.25)) == ["30.00%", "11.00%", "30.00%", "30.00%", "0.0%"]


def test_an_asset_listed_twice_in_the_holdings_is_added_up(stack):
    account = holdings()
    Path("holdings.csv").write_text("asset,shares\nSIM01,70\nSIM01,30\n")
    assert orders(stack.json(*DECIDE, "--target", "model.csv", *account)) == {"SIM01": -40, "SIM02": 40}


def test_the_hint_for_a_fund_without_prices_works(stack):
    Path("model.csv").write_text("asset,weight\nSIM01,60%\nNEW,40%\n")
    command = (*DECIDE, "--target", "model.csv", "--cash", 100_000)
    assert "--quotes is enough" in refusal(stack, *command)
    assert orders(stack.json(*command, *QUOTES)) == {"SIM01": 600, "NEW": 400}
    assert "--quotes" not in refusal(stack, *DECIDE, "--strategy", "hrp", "--assets", "SIM01,NEW")


def test_a_benchmark_without_a_model_is_offered_the_strategy_that_holds_it(stack):
    command = (*DECIDE, "--strategy", "sac", "--assets", "SIM01,SIM02")
    message = refusal(stack, *command, "--benchmark", "SIM01=0.7,SIM02=0.3")
    command = message.split("`")[-2].split()
    assert command[-2:] == ["--strategy", "target"]
    assert weights(stack.json(*command[1:])) == pytest.approx({"SIM01": 0.7, "SIM02": 0.3})


def test_the_hints_for_an_account_that_is_too_small_work(stack):
    command = (*DECIDE, "--strategy", "equal-weight", "--assets", "SIM01,SIM02,SIM03", *QUOTES)
    message = refusal(stack, *command, "--cash", 150)
    size = re.search(r"account of (\d+) would do; .*; see --deposit, --fractional and --min-trade$", message)[1]
    assert stack.json(*command, "--cash", size)["misplaced_weight"] <= 0.2
    assert stack.json(*command, "--cash", 150, "--fractional")["misplaced_weight"] < 1e-5

    message = refusal(stack, *command, "--cash", 9000, "--min-trade", 8000)
    remedy = r"account of (\d+) would do, and so would a minimum trade of (\d+); see --deposit and --min-trade$"
    size, minimum = re.search(remedy, message).groups()
    assert stack.json(*command, "--cash", 9000, "--min-trade", minimum)["misplaced_weight"] <= 0.2
    assert stack.json(*command, "--cash", size, "--min-trade", 8000)["misplaced_weight"] <= 0.2


def test_the_hint_for_a_limit_that_whole_shares_cannot_keep_works(stack):
    limits = mandate(assets=[{"asset": "SIM01", "min_weight": 0.62, "max_weight": 0.68}])
    command = (*DECIDE, "--target", "model.csv", "--cash", 1000, *QUOTES, *limits)
    assert "try --fractional" in refusal(stack, *command)
    assert orders(stack.json(*command, "--fractional")) == pytest.approx({"SIM01": 6.2, "SIM02": 3.8}, abs=2e-6)
