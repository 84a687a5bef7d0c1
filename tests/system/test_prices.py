import gzip
import io

import grpc
import numpy as np
import pandas as pd
import pytest
from conftest import LAST, TEN, load_simulation, refusal, weights

from ballast.v1.market_data_service_pb2 import ImportPricesRequest, PriceSeries


def exported(stack, *arguments):
    return pd.read_csv(
        io.StringIO(stack.run("prices", "export", *arguments)), index_col=0, float_precision="round_trip"
    )


def simulated(stack):
    return pd.read_csv(io.StringIO(stack.run("prices", "simulate", "--assets", 10, "--years", 5)), index_col=0)


def store(stack, prices, *options):
    prices.to_csv(stack.home / "next.csv")
    return stack.json("prices", "import", stack.home / "next.csv", *options)


def decide(stack):
    return weights(stack.json("rebalance", "--strategy", "min-variance", "--assets", TEN, "--as-of", LAST))


def test_a_file_saved_in_each_ordinary_way_stores_the_same_prices(empty, tmp_path):
    prices = simulated(empty).round(4)
    prices.iloc[:30, 2] = np.nan
    store(empty, prices)
    assert exported(empty).equals(prices)
    dated = prices.set_axis(pd.to_datetime(prices.index))
    prices.to_csv(tmp_path / "a.csv.gz")
    dated.to_parquet(tmp_path / "b.parquet")
    dated[::-1].to_csv(
        tmp_path / "c.csv", sep=";", decimal=",", date_format="%d.%m.%Y", encoding="utf-8-sig", lineterminator="\r\n"
    )
    dated.to_csv(tmp_path / "d.tsv", sep="\t", date_format="%m/%d/%Y", na_rep="#N/A N/A")
    dated.stack().dropna().rename("Adj Close").rename_axis(["Date", "Ticker"]).to_csv(
        tmp_path / "e.csv", date_format="%d %b %Y"
    )
    (tmp_path / "folder").mkdir()
    for asset in prices:
        prices[asset].rename("Adj Close").to_csv(tmp_path / "folder" / f"{asset}.csv")
    for path in tmp_path.iterdir():
        reply = empty.json("prices", "import", path)
        assert (reply["stored"], int(reply["rows_unchanged"])) == (False, prices.count().sum()), path.name


def test_a_restated_download_gives_the_weights_of_one_clean_file(empty):
    prices = simulated(empty)
    store(empty, prices)
    expected = decide(empty)
    empty.run("prices", "undo", 1)
    assert empty.json("prices", "list")["assets"] == []

    # Until the split and the dividend, the vendor's history was on another scale.
    old = prices.loc[:"2023-10-31"].copy()
    old["SIM01"] *= 4 / 0.99
    store(empty, old)
    apart = store(empty, prices.loc["2023-11-01":])
    assert "ballast prices accept SIM01 2023-11-01" in refusal(
        empty, "rebalance", "--strategy", "hrp", "--assets", TEN, "--as-of", LAST
    )
    empty.run("prices", "undo", apart["price_revision"])
    reply = store(empty, prices.loc["2023-10-20":])
    assert reply["series"][0]["rescaled_by"] == pytest.approx(0.99 / 4)
    assert decide(empty) == pytest.approx(expected, abs=1e-9)
    assert not store(empty, prices.loc["2023-10-20":])["stored"]
    empty.run("down")
    empty.up()
    assert np.allclose(exported(empty), prices, rtol=1e-12)
    assert np.allclose(exported(empty, "--revision", 3), old, rtol=1e-12)


def test_alerts_are_listed_accepted_and_remembered(empty):
    prices = simulated(empty)
    prices.loc["2023-06-01":, "SIM02"] /= 100
    prices.loc["2023-03-01", "SIM03"] *= 5
    assert not store(empty, prices, "--dry-run")["stored"]
    assert empty.json("prices", "alerts")["alerts"] == []
    store(empty, prices)
    assert [(alert["asset"], alert["state"]) for alert in empty.json("prices", "alerts")["alerts"]] == [
        ("SIM02", "held"),
        ("SIM03", "set aside"),
    ]
    assert "SIM02" in empty.train("nsrdmm", "--assets", TEN, steps=10)["notes"][0]
    empty.run("prices", "accept", "--all")
    store(empty, prices.tail(1).set_axis(["2024-01-02"]))
    empty.run("down")
    empty.up()
    assert [alert["asset"] for alert in empty.json("prices", "alerts")["alerts"]] == ["SIM03"]
    assert np.isnan(exported(empty).loc["2023-03-01", "SIM03"])
    assert sum(decide(empty).values()) == pytest.approx(1)


def test_indicators_and_price_only_series_are_marked(empty, tmp_path):
    load_simulation(empty)
    prices = exported(empty)["SIM01"]
    (prices - 50).rename("RATE").to_csv(tmp_path / "rate.csv")
    prices.rename("Close").to_csv(tmp_path / "BARE.csv")
    assert "--indicator" in refusal(empty, "prices", "import", tmp_path / "rate.csv")
    empty.run("prices", "import", tmp_path / "rate.csv", "--indicator")
    empty.run("prices", "import", tmp_path / "BARE.csv")
    command = ("rebalance", "--strategy", "hrp", "--as-of", LAST, "--assets")
    assert "is an indicator" in refusal(empty, *command, "SIM02,RATE")
    assert "lack dividends: BARE" in empty.json(*command, "SIM02,BARE")["notes"][0]
    assert "total-return" in refusal(empty, "--json", "prices", "import", tmp_path / "BARE.csv", "--asset", "SIM01")
    model = empty.train("nsrdmm", steps=10, indicators="RATE")["model_id"]
    assert empty.json("rebalance", "--strategy", f"nsrdmm:model={model}", "--as-of", LAST, "--assets", TEN)["regime"][
        "label"
    ]


def test_an_import_that_fails_or_is_interrupted_stores_nothing(empty, tmp_path):
    (tmp_path / "a.csv").write_text(empty.run("prices", "simulate"))
    (tmp_path / "b.csv").write_text("date,B\n2024-01-02,-1\n")
    assert "b.csv, line 2" in refusal(empty, "--json", "prices", "import", tmp_path / "a.csv", tmp_path / "b.csv")
    piece = ImportPricesRequest(series=[PriceSeries(asset="A", epoch_days=[19000], adjusted_closes=[1])])
    with pytest.raises(grpc.RpcError, match="nothing was stored"):
        empty.market.ImportPrices(iter([piece]))
    assert empty.sql("SELECT count(*) FROM revisions") == [(0,)]


def test_unreadable_and_oversized_files_are_refused_by_name(shared, tmp_path):
    files = {
        "book.xlsx": (b"PK\x03\x04rest", "save it as CSV"),
        "utf16.csv": ("date,A\n2024-01-02,1\n".encode("utf-16"), "UTF-8"),
        "cut.csv.gz": (gzip.compress(b"date,A\n2024-01-02,1\n" * 50)[:-9], "damaged"),
        "bomb.csv.gz": (gzip.compress(b"1" * 2**24) * 400, "more than 512 MiB"),
        "bad.parquet": (b"PAR1 and no more", "Parquet"),
        "empty.csv": (b"", "is empty"),
    }
    for name, (contents, words) in files.items():
        (tmp_path / name).write_bytes(contents)
        message = refusal(shared, "prices", "import", tmp_path / name)
        assert name in message
        assert words in message


def test_an_import_lists_the_latest_quarantined_prices_first_and_counts_the_rest(empty, tmp_path):
    prices = pd.read_csv(io.StringIO(empty.run("prices", "simulate", "--assets", 15, "--years", 5)), index_col=0)
    for number, asset in enumerate(prices):
        prices.loc[prices.index[300 + 20 * number] :, asset] /= 4
    prices.iloc[-30, 0] *= 3  # A later spike, which is set aside and not quarantined.
    prices.to_csv(tmp_path / "splits.csv")
    lines = empty.run("prices", "import", tmp_path / "splits.csv").splitlines()
    alerts = empty.json("prices", "alerts")["alerts"]
    quarantined = sorted((alert["date"] for alert in alerts if alert["state"] == "held"), reverse=True)
    assert len(quarantined) > 12
    assert max(alert["date"] for alert in alerts) > quarantined[0]
    assert [line.split()[1:3] for line in lines[-14:-2]] == [[date, "quarantined"] for date in quarantined[:12]]
    assert lines[-2] == f"And {len(alerts) - 12} more."
