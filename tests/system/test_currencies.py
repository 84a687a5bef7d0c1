"""Portfolios in several currencies, through the command line and the API."""

import csv
import io
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import LAST, refusal, weights

from ballast.v1.allocation_service_pb2 import BatchRebalanceRequest
from ballast.v1.rebalance_pb2 import RebalanceRequest
from harness import running

DECIDE = ("rebalance", "--strategy", "equal-weight", "--as-of", LAST)
UNITS = {"SIM01": "USD", "SIM02": "HKD", "SIM03": "GBp", "SIM04": "USD", "SIM05": "USD", "SIM06": "CAD"}
THREE = ["SIM01", "SIM02", "SIM03"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def stack():
    """The assets of UNITS, two with no currency, and rates for all but Canada's. Every last price is 100.

    `in_euros` has the first three, converted here. They are also stored like that, as E1 to E3.
    """
    with running() as stack:

        def load(frame, *options):
            frame.to_csv(stack.home / "prices.csv", index_label="date")
            stack.run("prices", "import", stack.home / "prices.csv", *options)

        prices = pd.read_csv(io.StringIO(stack.run("prices", "simulate", "--assets", 8, "--years", 6)), index_col=0)
        prices *= 100 / prices.iloc[-1]
        walks = np.random.default_rng(1).normal(0, 0.005, (len(prices), 3)).cumsum(axis=0)
        rates = pd.DataFrame(np.exp(walks - walks[-1]) * [1.25, 10, 0.8], prices.index, ["USD", "HKD", "GBP"])
        for asset in prices:
            load(prices[[asset]], *(("--currency", UNITS[asset]) if asset in UNITS else ()))
        load(rates, "--exchange-rates", "EUR")
        stack.in_euros = prices[THREE] / rates.to_numpy() / [1, 1, 100]
        load(stack.in_euros.set_axis(["E1", "E2", "E3"], axis=1), "--currency", "EUR")
        yield stack


def test_a_euro_account_gets_orders_in_each_listings_unit_and_the_conversions_for_them(stack):
    command = (*DECIDE, "--assets", ",".join(THREE), "--currency", "EUR")
    reply = stack.json(*command, "--cash", 24_000.01, "--orders", "orders.csv")
    assert reply["currency"] == "EUR"
    assert [(order["shares"], order["currency"]) for order in reply["orders"]] == [
        (100, "USD"),
        (800, "HKD"),
        (6400, "GBp"),
    ]
    assert [order["base_value"] for order in reply["orders"]] == pytest.approx([8000] * 3)
    bought = {one["to_currency"]: one["to_amount"] for one in reply["conversions"]}
    assert bought == pytest.approx({"USD": 10_000, "HKD": 80_000, "GBP": 6400})
    assert {cash["currency"]: cash["after"] for cash in reply["cash_balances"]} == pytest.approx(
        {"EUR": 0.01, "USD": 0, "HKD": 0, "GBP": 0}, abs=1e-6
    )
    assert "Convert 8000.00 EUR to 6400.00 GBP." in stack.run("decisions", "show", reply["decision_id"])
    assert stack.json("decisions", "replay", reply["decision_id"])["identical"]

    rows = list(csv.reader(Path("orders.csv").read_text().splitlines()))
    assert rows[0] == ["account", "order_id", "asset", "side", "shares", "price", "price_date", "currency"]
    assert [row[-1] for row in rows[1:]] == ["USD", "HKD", "GBp"]
    again = stack.json(*command, "--cash", 24_000.01, "--open-orders", "orders.csv")
    assert again["orders"] == []
    stack.run(*command, "--cash", 1e5, "--orders", "orders.csv")


def test_every_call_in_euros_gives_what_prices_converted_beforehand_give(stack):
    def both(*command):
        return (
            stack.json(*command, "--assets", ",".join(THREE), "--currency", "EUR"),
            stack.json(*command, "--assets", "E1,E2,E3"),
        )

    for one, other in zip(*(reply["allocations"] for reply in both("benchmarks", "--as-of", LAST)), strict=True):
        if "decision" in other:
            assert list(weights(one["decision"]).values()) == pytest.approx(list(weights(other["decision"]).values()))
            assert one["decision"]["forecast_volatility"] == pytest.approx(other["decision"]["forecast_volatility"])
    one, other = both("backtest", "--strategy", "min-variance", "--from", "2022-01-01", "--to", LAST)
    assert one["currency"] == other["currency"] == "EUR"
    assert one["results"][0]["log_return"] == pytest.approx(other["results"][0]["log_return"])

    model = stack.train("nsrdmm", "--until", "2022-12-31", "--currency", "EUR", steps=10)
    assert any(note.endswith("that of the rest: SIM06, SIM07, SIM08.") for note in model["notes"])
    assert "net performance" in [check["name"] for check in model["gate"]["checks"]]
    one, other = both("scenarios", "--as-of", LAST, "--model", model["model_id"], "--paths", 200)
    assert one["volatility"] == pytest.approx(other["volatility"], rel=1e-4)
    one, other = both("regimes", "--from", "2023-10-01", "--model", model["model_id"])
    assert [month["regime"]["stress"] for month in one["months"]] == pytest.approx(
        [month["regime"]["stress"] for month in other["months"]], abs=1e-4
    )


def test_each_account_of_a_batch_and_each_track_has_its_own_base(stack):
    start = "2023-06-30"
    requests = [
        RebalanceRequest(assets=THREE, as_of=start, strategy="equal-weight", currency=base, portfolio=f"in {base}.")
        for base in ("EUR", "USD", "CAD", "")
    ]
    results = stack.allocation.BatchRebalance(BatchRebalanceRequest(requests=requests)).results
    assert [result.decision.currency for result in results[:2]] == ["EUR", "USD"]
    assert [result.failure.reason for result in results[2:]] == ["NO_EXCHANGE_RATE", "MIXED_CURRENCIES"]
    assert results[2].failure.fields["pair"] == "USDCAD"
    track = stack.json("performance", "in EUR.")["simulated"]
    assert track["currency"] == "EUR"
    growth = stack.in_euros.loc[LAST] / stack.in_euros.loc[start]
    assert track["portfolio"]["total_return"] == pytest.approx(growth.mean() - 1)


def test_a_refusal_names_the_option_that_mends_it(stack):
    assert "--currency" in refusal(stack, *DECIDE, "--assets", "SIM01,SIM02")
    assert "--exchange-rates" in refusal(stack, *DECIDE, "--assets", "SIM06", "--currency", "EUR")
    assert "`ballast prices set SIM07 --currency CODE`" in refusal(stack, *DECIDE, "--assets", "SIM01,SIM07")
    assert "--currency" in refusal(stack, "train", "--assets", ",".join(THREE))

    Path("quotes.csv").write_text("asset,price\nSIM01,1.50\n")
    command = (*DECIDE, "--assets", "SIM01", "--cash", 1500, "--quotes", "quotes.csv")
    confirm = shlex.split(refusal(stack, *command).split("if it is right, add ")[1])
    assert stack.json(*command, *confirm)["orders"][0]["shares"] == 1000

    Path("holdings.csv").write_text("Symbol,Quantity,Price,Market Value\nSIM01,10,100,1000\nPRIVATE,5,20,100\n")
    assert "--outside keep" in refusal(stack, *DECIDE, "--holdings", "holdings.csv")
    reply = stack.json(*DECIDE, "--holdings", "holdings.csv", "--outside", "keep")
    assert (reply["account_value"], reply["kept_holdings"][0]["value"]) == (pytest.approx(1000), 100)

    Path("holdings.csv").write_text("Symbol,Quantity,Price,Market Value\nSIM01,10,$100,$1000\nCash,,,$250\n")
    command = (*DECIDE, "--holdings", "holdings.csv", "--currency", "EUR")
    assert refusal(stack, *command).endswith("add --cash-currency USD")
    assert stack.json(*command, "--cash-currency", "USD")["account_value"] == pytest.approx(1000)

    fallback = ("rebalance", "--as-of", LAST, "--assets", "SIM01", "--strategy", "sac", "--fallback", "hrp")
    assert "`ballast train --algorithm sac" in stack.run(*fallback)


def test_a_year_of_equal_weights_in_us_and_hong_kong_stocks_for_a_euro_account(empty, data):
    empty.run("prices", "import", data / "world.csv.gz")
    empty.run("prices", "import", data / "ecb-rates.csv.gz", "--exchange-rates", "EUR")
    assets = ["0005.HK", "0388.HK", "0700.HK", "1299.HK", "AAPL", "JPM", "KO", "XOM"]
    world = pd.read_csv(data / "world.csv.gz", parse_dates=["date"]).query("asset in @assets")
    currency = world.groupby("asset")["currency"].first()
    prices = world.pivot(index="date", columns="asset", values="adj close").ffill()
    ecb = pd.read_csv(data / "ecb-rates.csv.gz", index_col=0, parse_dates=True).sort_index()
    per_euro = ecb[["USD", "HKD"]].reindex(prices.index, method="ffill")
    in_euros = (prices / per_euro[currency].to_numpy()).loc["2022-12-01":LAST]
    month_ends = in_euros.groupby(in_euros.index.to_period("M")).last()
    expected = np.log1p(month_ends.pct_change().dropna().mean(axis=1)).sum()

    portfolio = ("--strategy", "equal-weight", "--assets", ",".join(assets), "--currency", "EUR")
    result = empty.json("backtest", *portfolio, "--from", "2022-12-01", "--to", LAST, "--cost-bps", 0, "--lag-days", 0)
    assert len(result["dates"]) == 13
    assert result["results"][0]["log_return"] == pytest.approx(expected, abs=1e-4)

    lots = {"0005.HK": 400, "0388.HK": 100, "0700.HK": 100, "1299.HK": 200}
    pd.Series(lots, name="lot").to_csv("lots.csv", index_label="asset")
    reply = empty.json("rebalance", *portfolio, "--as-of", LAST, "--cash", 1e6, "--lots", "lots.csv")
    orders = pd.DataFrame(reply["orders"]).set_index("asset")
    last = world[world["date"] == LAST].set_index("asset")
    assert orders["currency"].to_dict() == currency.to_dict()
    assert orders["price"].to_dict() == last["close"].fillna(last["adj close"]).to_dict()
    share = orders["price"] / per_euro.loc[LAST, currency].to_numpy()
    lot = pd.Series(lots).reindex(orders.index, fill_value=1)
    spent = orders["shares"] * share
    assert (orders["shares"] % lot == 0).all()
    assert ((spent - 1e6 / len(assets)).abs() < lot * share).all()
    assert 0 <= 1e6 - spent.sum() == pytest.approx(reply["cash_after"], abs=0.01)
    needed = (orders["shares"] * orders["price"]).groupby(orders["currency"]).sum().to_dict()
    assert {one["to_currency"]: one["to_amount"] for one in reply["conversions"]} == pytest.approx(needed)
    assert sum(one["from_amount"] for one in reply["conversions"]) == pytest.approx(spent.sum())
