"""Brokers' files, from the command line to the orders."""

import csv
import io
import json
import os
import random
from pathlib import Path

import pandas as pd
import pytest
from conftest import LAST, ROOT, refusal, weights

from harness import Stack, running

BROKERS = ROOT / "tests/brokers"
DECIDE = ("rebalance", "--preview", "--as-of", LAST)
EQUAL = (*DECIDE, "--strategy", "equal-weight")
NOTE = "912000AB9"
CLOSES = {
    "USD": {"AAA": 100, "BBB": 50, "DDD": 8, "GILT": 95, NOTE: 97.5, "SP-B": 100},
    "CAD": {"CCC": 20},
    "GBp": {"PEN.L": 500, "NEP.L": 2000},
    "EUR": {"IE0000000001": 100.5},
    "GBX": {"GB0000000002": 425},
}


def history(closes):
    """Seventy days that swing by 1% and end at these closes."""
    days = pd.bdate_range(end=LAST, periods=70, name="date")
    swings = {
        name: [close * (1 + 0.01 * ((69 - day) * (place + 1) % 7 > 3)) for day in range(70)]
        for place, (name, close) in enumerate(closes.items())
    }
    return pd.DataFrame(swings, index=days)


@pytest.fixture(scope="module")
def stack():
    """With rates for every currency but the yen."""
    with running("--no-trainer") as stack:
        file = stack.home / "prices.csv"
        for currency, closes in CLOSES.items():
            history(closes).to_csv(file)
            stack.run("prices", "import", file, "--currency", currency)
        history({"USD": 1.1, "CAD": 1.1 / 0.75, "GBP": 0.88}).to_csv(file)
        stack.run("prices", "import", file, "--exchange-rates", "EUR")
        stack.run("prices", "set", "GILT", "--multiplier", 0.01)
        yield stack


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def given(text, flag="--holdings"):
    name = flag.strip("-") + ".csv"
    Path(name).write_text(text)
    return flag, name


def held(reply):
    return {position["asset"]: position["shares_before"] for position in reply["positions"]}


def orders(reply):
    return {order["asset"]: order["shares"] for order in reply["orders"]}


def test_a_file_is_shown_without_a_server(tmp_path):
    alone = Stack(tmp_path / "home", {})
    shown = alone.json("holdings", "show", BROKERS / "schwab_accounts.csv", "--account", "552")
    assert [(holding["asset"], holding["shares"]) for holding in shown["holdings"]] == [("AAA", 120), ("BBB", 80)]
    assert (shown["cash"], shown["date"], shown["warnings"]) == (1500, "2023-12-01", [])

    shown = alone.json("holdings", "show", BROKERS / "degiro.csv")
    assert (shown["cash"], shown["cash_by_currency"]) == (None, {"EUR": 1500.25, "USD": 110})

    Path("odd.csv").write_text("Paper,Held,Price,Value,Colour\nAAA,10,100,7000,red\n")
    assert "--column asset=NAME,shares=NAME" in refusal(alone, "holdings", "show", "odd.csv")
    assert "FIELD=HEADING" in refusal(alone, "holdings", "show", "odd.csv", "--column", "share=Held")
    text = alone.run("holdings", "show", "odd.csv", "--column", "asset=paper,shares=Held")
    assert "columns not used: Colour" in text
    assert "Warning: line 2: the shares of 'AAA' come to 1000.00 at their price, but their value is 7000.00" in text


@pytest.mark.parametrize(
    ("name", "account"),
    [
        ("schwab_accounts", "Roth_IRA"),
        ("fidelity_positions", "Z400"),
        ("fidelity_statement", "X400"),
        ("vanguard", "400"),
        ("etrade", "0400"),
        ("merrill", "40X-00A00"),
    ],
)
def test_one_account_gives_the_same_orders_from_each_broker(stack, name, account):
    reply = stack.json(*EQUAL, "--holdings", BROKERS / f"{name}.csv", "--account", account, "--fractional")
    assert reply["account_value"] == pytest.approx(17_500)
    assert orders(reply) == pytest.approx({"AAA": -32.5, "BBB": 95})


def test_a_bond_is_worth_its_value_and_an_option_can_be_kept(stack):
    reply = stack.json(*EQUAL, "--holdings", BROKERS / "schwab.csv", "--outside", "keep")
    assert held(reply) == {"AAA": 120, "BBB": 80, NOTE: 10_000}
    assert reply["account_value"] == pytest.approx(12_000 + 4000 + 9750 + 5500)
    assert [(kept["shares"], kept["value"]) for kept in reply["kept_holdings"]] == [(-2, -250)]
    assert stack.json(*EQUAL, "--holdings", BROKERS / "merrill_download.csv")["account_value"] == pytest.approx(23_250)


def test_prices_in_pence_and_values_in_pounds_give_orders_for_the_cash(stack):
    file = given("Symbol,Quantity,Price,Market Value\nPEN.L,600,500,3000\nNEP.L,150,2000,3000\nCash,,,4000\n")
    reply = stack.json(*EQUAL, *file)
    assert (reply["account_value"], orders(reply)) == (pytest.approx(10_000), {"PEN.L": 400, "NEP.L": 100})


def test_each_currency_of_an_account_is_converted_or_refused(stack):
    statement = (*EQUAL, "--holdings", BROKERS / "ibkr_statement.csv", "--outside", "keep")
    reply = stack.json(*statement, "--currency", "USD")
    assert (held(reply), reply["account_value"]) == ({"AAA": 120, "CCC": 200}, pytest.approx(17_250))
    assert "--currency" in refusal(stack, *statement)
    reply = stack.json(*EQUAL, "--holdings", BROKERS / "degiro.csv", "--currency", "EUR")
    assert reply["account_value"] == pytest.approx(1500.25 + 100 + 12_060 + 1275 / 0.88)
    assert "JPY" in refusal(stack, *EQUAL, *given("Symbol,Quantity,Currency\nAAA,9,USD\nCash JPY,90000,JPY\n"))


def test_a_short_position_is_bought_back(stack):
    reply = stack.json(*EQUAL, *given("Symbol,Quantity,Long/Short\nAAA,40,Long\nBBB,20,Short\ncash,5000,\n"))
    assert orders(reply) == {"BBB": 100}
    reply = stack.json(*EQUAL, "--holdings", BROKERS / "ibkr_flex.csv", "--account", "U400")
    assert (held(reply), reply["account_value"]) == ({"AAA": 120, "BBB": -80}, pytest.approx(9500))


def test_open_orders_count_as_far_as_they_are_still_working(stack):
    account = given("asset,shares\nAAA,60\nBBB,40\n")
    text = "Symbol,Action,Quantity,Filled,Price,Status\nAAA,Sell,70,10,100,Partly filled\nBBB,Buy,9,0,50,Cancelled\n"
    working = given(text, "--open-orders")
    assert orders(stack.json(*EQUAL, *account, *working)) == {"AAA": 40, "BBB": 40}
    assert "trades or orders" in refusal(stack, *EQUAL, "--holdings", working[1])
    odd = given("Symbol,Way,Quantity\nAAA,Sell,60\n", "--open-orders")
    assert orders(stack.json(*EQUAL, *account, *odd, "--order-column", "side=Way")) == {"AAA": 40, "BBB": 40}


def test_an_orders_file_with_currencies_is_read_back(stack):
    command = (*EQUAL, "--assets", "AAA,PEN.L", "--currency", "EUR", "--cash", 50_000)
    assert len(stack.json(*command, "--orders", "orders.csv")["orders"]) == 2
    assert stack.json(*command, "--open-orders", "orders.csv")["orders"] == []


def test_a_symbol_in_another_spelling_is_refused_with_the_stored_one(stack):
    assert "SP-B" in refusal(stack, *EQUAL, *given("asset,shares\nSP.B,10\nAAA,10\n"))


def test_a_suggested_name_is_taken_up_in_every_file_by_renaming(stack):
    command = (*EQUAL, *given("asset,shares\nSP.B,10\nAAA,30\n"))
    assert refusal(stack, *command).endswith("--rename SP.B=SP-B")
    files = (*given("asset,shares\nSP.B,4\n", "--open-orders"), *given("asset,price\nSP.B,101\n", "--quotes"))
    reply = stack.json(*command, *files, "--rename", "SP.B=SP-B")
    assert [(order["shares"], order["price"]) for order in reply["orders"] if order["asset"] == "SP-B"] == [
        (pytest.approx(6, abs=1), 101)
    ]
    assert "OLD=NEW" in refusal(stack, *command, "--rename", "SP.B")


def test_a_stop_changes_no_order_and_an_old_quote_is_refused(stack):
    command = (*EQUAL, *given("asset,shares\nAAA,60\nBBB,40\n"))
    stop = given("Symbol,Action,Quantity,Order Type\nAAA,Sell,60,Stop\n", "--open-orders")
    assert orders(stack.json(*command, *stop)) == {"AAA": -20, "BBB": 40}
    assert "too old" in refusal(stack, *command, *given("asset,price,date\nAAA,100,2023-12-01\n", "--quotes"))
    assert "EUR" in refusal(stack, *command, *given("asset,price\nAAA,100 EUR\n", "--quotes"))


def test_quotes_are_taken_in_their_currency_and_compared_with_the_close(stack):
    command = (*EQUAL, "--assets", "PEN.L", "--cash", 5100)
    for text in ("asset,bid,ask,currency\nPEN.L,509,511,GBp\n", "asset,price,currency\nPEN.L,5.10,GBP\n"):
        assert orders(stack.json(*command, *given(text, "--quotes"))) == {"PEN.L": 1000}
    assert "EUR" in refusal(stack, *command, *given("asset,price,currency\nPEN.L,510,EUR\n", "--quotes"))
    halved = given("asset,price\nPEN.L,255\n", "--quotes")
    assert "--confirm PEN.L" in refusal(stack, *command, *halved)
    assert orders(stack.json(*command, *halved, "--confirm", "AAA,PEN.L")) == {"PEN.L": 2000}


def test_the_holdings_date_is_the_files_unless_one_is_given(stack):
    def date(*options):
        command = ("rebalance", "--strategy", "equal-weight", "--as-of", LAST, "--holdings", BROKERS / "etrade.csv")
        stored = stack.json("decisions", "show", stack.json(*command, *options)["decision_id"])
        return stored["request"]["account"]["holdings_date"]

    assert (date(), date("--holdings-date", "2023-12-28")) == ("2023-12-01", "2023-12-28")


@pytest.mark.parametrize("name", ["ishares", "spdr"])
def test_a_funds_holdings_are_a_target_or_a_benchmark(stack, name):
    Path("fund.csv").write_text((BROKERS / f"{name}.csv").read_text().replace("CCC", "DDD"))
    reply = stack.json(*DECIDE, "--target", "fund.csv", "--cash", 100_000)
    assert orders(reply) == pytest.approx({"AAA": 600, "BBB": 790}, abs=1)
    reply = stack.json(*DECIDE, "--strategy", "target", "--benchmark", "fund.csv")
    assert weights(reply)["AAA"] == pytest.approx(0.6, abs=1e-5)
    reply = stack.json(*EQUAL, "--assets", "AAA,BBB", "--benchmark", "fund.csv")
    assert weights(reply)["AAA"] == pytest.approx(0.5)


def random_account(draw):
    """A header and rows, each of which is worth over 3% of the total in the last."""
    rows = []
    for asset, kind, multiplier in (("AAA", "ETF", 1), ("BBB", "Equity", 1), ("DDD", "", 1), ("GILT", "Bond", 0.01)):
        price = CLOSES["USD"][asset]
        shares = round(draw.uniform(8000, 30_000) / price / multiplier)
        rows.append([asset, kind, "USD", shares, price, round(shares * price * multiplier, 2)])
    fund = draw.randrange(8000, 30_000)
    rows += [["SWPXX", "Money Market", "USD", fund, 1, fund], ["Cash", "", "USD", "", "", draw.randrange(8000, 30_000)]]
    draw.shuffle(rows)
    total = ["Total", "", "USD", "", "", round(sum(row[-1] for row in rows), 2)]
    return [["Symbol", "Security Type", "Currency", "Quantity", "Price", "Market Value"], *rows, total]


def corrupt(rows, draw):
    """Changes one number beyond the tolerance, one unit or one row."""
    rows = [list(row) for row in rows]
    place = draw.randrange(1, len(rows))
    row = rows[place]
    match draw.choice(["number", "number", "number", "unit", "drop", "repeat"]):
        case "number":
            column = draw.choice([column for column in (3, 4, 5) if row[column] != ""])
            # Bare cash is stated again only in the total, so its tolerance is 1% of that.
            slight = [] if row[0] == "Cash" else [0.98, 1.02]
            row[column] = round(row[column] * draw.choice([-1, 0, 0.001, 0.01, 0.1, 0.5, 2, 10, 100, 1000, *slight]), 4)
        case "unit":
            row[2] = draw.choice(["EUR", "CAD", "GBP", "GBp", "JPY"])
        case "drop":
            del rows[place]
        case "repeat":
            rows.insert(place, row)
    return rows


def as_text(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("seed", range(4 * int(os.environ.get("BALLAST_TEST_EFFORT", "1"))))
def test_one_corruption_of_a_file_gives_the_same_orders_or_a_refusal(stack, seed):
    draw = random.Random(seed)
    rows = random_account(draw)
    command = ("--json", *EQUAL, "--currency", "USD")
    sound = stack.json(*command[1:], *given(as_text(rows)))
    assert sound["account_value"] == pytest.approx(rows[-1][-1])
    assert sound["orders"]
    for _ in range(40):
        text = as_text(corrupt(rows, draw))
        result = stack.attempt(*command, *given(text))
        if result.returncode == 0:
            assert json.loads(result.stdout)["orders"] == sound["orders"], text
        else:
            assert result.returncode == 1, text
            assert result.stderr.splitlines()[-1].startswith("ballast: "), text
