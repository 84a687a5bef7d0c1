"""Vendors' layouts, units and exchange rates, from the file to the stored series."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest
from conftest import LAST, refusal

from ballast.v1.market_data_service_pb2 import GetPricesRequest, ImportPricesRequest, PriceSeries

DAYS = pd.bdate_range(end=LAST, periods=60)
WAVE = pd.Series(np.round(1 + 0.01 * np.sin(np.arange(60) - 59), 5), DAYS)


def store(stack, name, contents, *options):
    text = contents if isinstance(contents, str) else contents.to_csv(index_label="date")
    (stack.home / f"{name}.csv").write_text(text)
    return stack.run("prices", "import", stack.home / f"{name}.csv", *options)


def stored(stack, asset):
    return stack.market.GetPrices(GetPricesRequest(assets=[asset])).series[0]


def orders(stack, assets, *options):
    (stack.home / "held.csv").write_text("asset,shares\n" + "".join(f"{asset},1000\n" for asset in assets))
    command = ("rebalance", "--preview", "--strategy", "equal-weight", "--as-of", LAST, "--assets", ",".join(assets))
    return (*command, "--holdings", stack.home / "held.csv", *options)


def test_a_thousands_dot_is_told_by_the_other_columns(stack):
    rows = ('"Data","Último","Abertura","Vol.","Var%"', '"12.01.2024","130.988","130.649","8,25M","0,26%"')
    assert "unused columns: 'Abertura', 'Var%'" in store(stack, "BOVESPA", "\n".join(rows) + "\n")
    assert (stored(stack, "BOVESPA").closes, stored(stack, "BOVESPA").volumes) == ([130988], [8_250_000])


@pytest.mark.parametrize("splits", [False, True])
def test_a_distribution_of_gains_is_no_loss(stack, splits):
    table = pd.DataFrame({"Close": 50.0, "Dividends": 0.0, "Capital Gains": 0.0}, DAYS[:10])
    table.iloc[6:, 0] = 45
    table.iloc[6, 1:] = [0.5, 4.5]
    store(stack, f"FUND{splits}", table.assign(**{"Stock Splits": 0}) if splits else table)
    series = stored(stack, f"FUND{splits}")
    assert list(series.adjusted_closes) == pytest.approx([45] * 10)
    assert (series.closes[0], series.price_only) == (50, False)


def test_crsps_returns_give_the_total_return(stack):
    store(stack, "crsp", "DATE,PERMNO,PRC,VOL,RET\n20230929,70001,40,5,0.1\n20231031,70001,-41,0,0.05\n")
    series = stored(stack, "70001")
    assert (series.closes, series.volumes, series.price_only) == ([40, 41], [5, 0], False)
    assert list(series.adjusted_closes) == pytest.approx([41 / 1.05, 41])


def test_yfinances_parquet_gives_each_ticker_its_closes_and_volumes(stack):
    names = pd.MultiIndex.from_product([["Close", "High", "Volume"], ["PQ.L", "LOW"]], names=["Price", "Ticker"])
    table = pd.DataFrame([[10.5, 20.5, 11, 21, 300, 400]] * 3, DAYS[:3].rename("Date"), [str(name) for name in names])
    table.to_parquet(stack.home / "download.parquet")
    assert "2 series" in stack.run("prices", "import", stack.home / "download.parquet")
    for asset, close, volume in (("PQ.L", 10.5, 300), ("LOW", 20.5, 400)):
        series = stored(stack, asset)
        assert (series.adjusted_closes, series.volumes, series.price_only) == ([close] * 3, [volume] * 3, False)


def test_any_caller_has_its_dividends_and_splits_applied(stack):
    days = [19723, 19724, 19725]
    series = PriceSeries(asset="API", epoch_days=days, closes=[100, 98, 49], dividends=[0, 2, 0], splits=[0, 1, 2])
    reply = stack.market.ImportPrices(iter([ImportPricesRequest(series=[series], last=True)]))
    assert list(stored(stack, "API").adjusted_closes) == pytest.approx([49] * 3)
    assert [(alert.kind, alert.state) for alert in reply.series[0].asset.alerts] == [("split", "noted")]


def test_exchange_rates_come_from_a_central_banks_file_or_from_beside_assets(stack):
    bank = "Date,CHF,CYP,XDR,JPY,\n2023-12-29,0.926,N/A,0.82,156.33,\n2023-12-28,0.9302,N/A,0.83,156.57,\n"
    assert "no other currency: 'XDR'" in store(stack, "bank", bank, "--exchange-rates", "EUR")
    store(stack, "mixed", "date,MIXED,GBPUSD=X,CAD=X\n2023-12-29,50,1.27,1.32\n", "--currency", "USD")
    store(stack, "long", "date,currency,rate\n2023-12-29,NOK,10.2\n", "--exchange-rates", "usd")
    listed = stack.json("prices", "list")["assets"]
    rates = {asset["asset"]: asset["currency"] for asset in listed if asset["exchange_rate"]}
    assert rates == {"EURCHF": "CHF", "EURJPY": "JPY", "GBPUSD": "USD", "USDCAD": "CAD", "USDNOK": "NOK"}
    assert stored(stack, "EURJPY").adjusted_closes == [156.57, 156.33]
    command = ("--json", "prices", "import", stack.home / "bank.csv", "--exchange-rates")
    assert "ISO 4217" in refusal(stack, *command, "euro")


def test_a_declaration_is_a_revision_that_can_be_undone(stack):
    store(stack, "bonds", pd.DataFrame({"BOND1": 99 * WAVE, "BOND2": 98 * WAVE}))
    revision = stack.json("prices", "set", "BOND1", "BOND2", "--currency", "EUR", "--multiplier", 0.01)
    assert (stored(stack, "BOND2").currency, stored(stack, "BOND2").multiplier) == ("EUR", 0.01)
    assert stack.run("prices", "set", "BOND1", "--currency", "EUR") == "Nothing changed.\n"
    stack.run("prices", "undo", revision["price_revision"])
    assert not stored(stack, "BOND2").HasField("multiplier")
    assert "--multiplier" in refusal(stack, "prices", "set", "BOND1")


def test_a_name_that_is_misspelt_in_a_few_rows_is_refused_where_their_prices_fit(stack):
    for name in ("TYPO.", "TYOP"):
        table = pd.DataFrame({"asset": "TYPO", "price": 50 * WAVE})
        table.loc[DAYS[[10, 40]], "asset"] = name
        table.to_csv(stack.home / "typo.csv", index_label="date")
        message = refusal(stack, "--json", "prices", "import", stack.home / "typo.csv")
        assert f"'{name}' has prices only on dates that 'TYPO' lacks, such as {DAYS[10].date()}" in message
    rows = "".join(f"2023-12-{day},{'TYPO.,9' if day == 13 else 'TYPO,50'}\n" for day in range(11, 16))
    assert "check the spelling: TYPO.\n" in store(stack, "typo", "date,asset,price\n" + rows)


@pytest.mark.parametrize("flags", [(), ("--shift-dates",)])
@pytest.mark.parametrize(("zone", "suffix"), [("Europe/London", ""), ("Asia/Kolkata", ""), ("Asia/Tokyo", ".T")])
def test_midnights_that_are_written_in_utc_are_stored_on_their_own_day(stack, zone, suffix, flags):
    name = f"{zone.split('/')[1]}{len(flags)}{suffix}"
    prices = pd.DataFrame({name: 100 * WAVE}).tz_localize(zone).tz_convert("UTC")
    for piece in (prices[:6], prices[6:9], prices[9:]):
        store(stack, "midnights", piece, *flags)
    assert list(pd.to_datetime(stored(stack, name).epoch_days[:], unit="D")) == list(DAYS)


def test_a_closing_time_in_utc_keeps_its_date(stack):
    store(stack, "closes", pd.DataFrame({"NYSE": 100 * WAVE}).shift(21, freq="h").tz_localize("UTC"))
    assert list(pd.to_datetime(stored(stack, "NYSE").epoch_days[:], unit="D")) == list(DAYS)


def test_a_bond_with_a_short_symbol_has_its_multiplier_and_a_quote_in_pounds_is_named(stack):
    store(stack, "gilt", pd.DataFrame({"TR32": 93 * WAVE}), "--currency", "GBP")
    store(stack, "pence", pd.DataFrame({"PENCE.L": 95 * WAVE}), "--currency", "GBp")
    held, quotes = stack.home / "bond.csv", stack.home / "quotes.csv"
    held.write_text("Symbol,Type,Quantity,Price,Currency,Value\nTR32,Bond,2000,93,GBP,1860\n")
    quotes.write_text("asset,price\nPENCE.L,0.93\n")
    command = ("rebalance", "--preview", "--strategy", "equal-weight", "--as-of", LAST, "--holdings", held)
    command += ("--assets", "TR32,PENCE.L", "--quotes", quotes)
    assert "a column `currency` with GBP" in refusal(stack, *command, "--confirm", "PENCE.L")
    quotes.write_text("asset,price,currency\nPENCE.L,0.93,GBP\n")
    shares = {order["asset"]: order["shares"] for order in stack.json(*command)["orders"]}
    assert shares == {"TR32": -1000, "PENCE.L": 1000}


def test_a_flag_cannot_contradict_a_files_currency(stack):
    store(stack, "listed", "date,asset,currency,price\n2023-12-29,LISTED,HKD,60\n")
    assert "in HKD" in refusal(stack, "--json", "prices", "import", stack.home / "listed.csv", "--currency", "USD")


@pytest.mark.parametrize("currency", [(), ("--currency", "GBp")])
def test_a_download_in_pounds_is_quarantined_and_then_gives_the_orders_of_one_in_pence(stack, currency):
    assets = [f"POUNDS{len(currency)}", f"PENCE{len(currency)}"]
    prices = pd.DataFrame(dict(zip(assets, (500 * WAVE, 300 * WAVE**2), strict=True)))
    store(stack, "first", prices[:-5], *currency)
    assert "--unit-changed" in store(stack, "second", prices[-10:] * [0.01, 1])
    assert assets[0] in stack.attempt("prices", "accept", "--all").stderr
    assert "--split" in refusal(stack, "prices", "accept", assets[0])
    stack.run(*shlex.split(re.search("`ballast (.*?)`", refusal(stack, *orders(stack, assets)))[1]))
    shares = {order["asset"]: order["shares"] for order in stack.json(*orders(stack, assets))["orders"]}
    assert shares == pytest.approx({assets[0]: -200, assets[1]: 333}, abs=1)


def test_dates_that_a_time_zone_may_have_shifted_are_asked_about(stack):
    early = pd.DataFrame({"TOKYO": 100 * WAVE}).shift(-1, freq="D")
    early.to_csv(stack.home / "early.csv")
    message = refusal(stack, "--json", "prices", "import", stack.home / "early.csv")
    for flag, last in (("--shift-dates", LAST), ("--dates-as-written", "2023-12-28")):
        assert flag in message
        assert f"to {last}" in store(stack, "early", early, flag, "--dry-run")


def test_months_that_are_dated_at_their_start_are_stored_at_their_end(stack):
    store(stack, "months", "date,EARLY,LATER\n2023-10-01,10,20\n2023-11-01,11,21\n")
    stack.run("prices", "set", "LATER", "--dated", "start")
    store(stack, "months", "date,EARLY\n2023-12-01,12\n", "--dated", "start")
    assert stack.run("prices", "export", "EARLY,LATER").split()[1:] == [
        "2023-10-31,10,20",
        "2023-11-30,11,21",
        "2023-12-31,12,",
    ]


def test_real_bill_funds_and_pegs_are_no_bad_prices(empty, data):
    empty.run("prices", "import", data / "funds-60.csv.gz")
    assert "41 series" in empty.run("prices", "import", data / "ecb-rates.csv.gz", "--exchange-rates", "EUR")
    doubted = {alert["asset"] for alert in empty.json("prices", "alerts")["alerts"] if alert["state"] == "held"}
    assert doubted <= {"EURISK", "EURRUB"}


def test_a_cash_rate_is_stored_under_its_currencys_name(stack):
    rates = "DATE;ESTR\n27.12.2023;-0,5 %\n28.12.2023;3,9\n29.12.2023;.\n"
    assert "from -0.5% to 3.9% a year" in store(stack, "estr", rates, "--cash-rate", "--currency", "eur")
    assert (stored(stack, "CASH_RATE_EUR").indicator, stored(stack, "CASH_RATE_EUR").adjusted_closes) == (
        True,
        [-0.5, 3.9],
    )
    store(
        stack,
        "IRX",
        "Date,Open,Close,Adj Close,Volume\n2023-12-28,5.3,5.2,5.2,0\n2023-12-29,5.2,0,0,0\n",
        "--cash-rate",
    )
    assert stored(stack, "CASH_RATE").adjusted_closes == [5.2, 0]

    (stack.home / "curve.csv").write_text("Date,1 Mo,3 Mo\n12/28/2023,5.57,5.45\n12/29/2023,5.6,5.4\n")
    command = ("prices", "import", stack.home / "curve.csv", "--cash-rate")
    assert "'1 Mo', '3 Mo'; --cash-rate takes one series, which --price-column" in refusal(stack, *command)
    assert "ISO 4217" in refusal(stack, *command, "--currency", "GBp")
    assert "no --asset" in refusal(stack, *command, "--asset", "BILLS")
    stack.run(*command, "--price-column", "3 Mo", "--currency", "USD")
    assert stored(stack, "CASH_RATE_USD").adjusted_closes == [5.45, 5.4]
