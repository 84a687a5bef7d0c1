"""What `ballast backtest` makes of its options and their files."""

import pytest
from conftest import LAST, refusal

BACKTEST = ("backtest", "--from", "2022-12-01", "--to", LAST)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ((), "or --target, --signal or --benchmark"),
        (("--benchmark", "SIM01", "--every", "quarter"), "3 for quarters"),
        (("--benchmark", "SIM01", "--every", "0"), "number of months"),
        (("--benchmark", "SIM01", "--every", "1.5"), "number of months"),
        (("--benchmark", "SIM01", "--fractional"), "add --value"),
        (("--benchmark", "SIM01", "--value", "0"), "positive amount"),
        (("--benchmark", "cash=1"), "names no asset"),
        (("--benchmark", "SIM01=0.6,SIM02=0.3"), "add up to 90%"),
        (("--signal", "missing.csv"), "missing.csv"),
    ],
)
def test_a_bad_option_is_refused_with_its_cause(shared, options, words):
    assert words in refusal(shared, *BACKTEST, *options)


def test_a_file_as_a_spreadsheet_saves_it_gives_the_same_result(shared, tmp_path):
    (tmp_path / "clean.csv").write_text("date,SIM01,SIM02\n2022-12-01,0.625,0.375\n2023-06-01,1,\n")
    (tmp_path / "saved.csv").write_text(
        "\ufeffModell\r\nDate;Ticker;Weight\r\n01/06/2023;SIM01;100\r\n01/12/2022;SIM02;37,5\r\n01/12/2022;SIM01;62,5\r\n"
    )
    for option in ("--target", "--benchmark"):
        command = (*BACKTEST, "--strategy", "target", option)
        assert "--dates dmy" in refusal(shared, *command, tmp_path / "saved.csv")
        saved = shared.json(*command, tmp_path / "saved.csv", "--dates", "dmy")
        assert saved["results"] == shared.json(*command, tmp_path / "clean.csv")["results"]


def test_an_account_trades_by_its_dealing_rules(shared, tmp_path):
    (tmp_path / "model.csv").write_text("asset,weight\nSIM01,60\nSIM02,40\n")
    (tmp_path / "lots.csv").write_text("asset,lot\nSIM02,100\n")
    command = (*BACKTEST, "--target", tmp_path / "model.csv", "--lag-days", 0)

    def result(*options):
        return shared.json(*command, *options)["results"][0]

    in_weights = result()
    assert result("--value", 1e5, "--fractional")["annual_return"] == pytest.approx(
        in_weights["annual_return"], abs=1e-4
    )
    assert result("--value", 1e5, "--fractional", "--min-trade", 30_000)["traded_per_month"] == 0
    assert result("--value", 1e5, "--lots", tmp_path / "lots.csv")["log_return"] != result("--value", 1e5)["log_return"]


@pytest.mark.parametrize("option", ["--target", "--signal", "--benchmark"])
def test_a_table_that_begins_too_late_or_names_no_stored_asset_is_refused(shared, tmp_path, option):
    command = (*BACKTEST, "--strategy", "mean-variance", option, tmp_path / "table.csv")
    (tmp_path / "table.csv").write_text("date,SIM01,SIM02\n2023-01-31,0.6,0.4\n")
    assert refusal(shared, *command).endswith("give a later --from")
    (tmp_path / "table.csv").write_text("date,SIM01,sim02\n2022-01-31,0.6,0.4\n")
    assert "did you mean 'SIM02'?" in refusal(shared, *command)
