"""The server's errors name no command. The command line adds the one that mends each."""

import io
import json
import re
import shlex

import grpc
import pandas as pd
import pytest
from conftest import LAST, TEN, load_simulation, refusal, simple

from harness import running

DECIDE = ("rebalance", "--preview", "--as-of", LAST, "--assets")
BACKTEST = ("backtest", "--from", "2023-01-01", "--to", LAST, "--strategy")


@pytest.mark.parametrize(
    ("command", "hint"),
    [
        ((*DECIDE, "NOPE", "--strategy", "hrp"), "`ballast prices list`"),
        (("prices", "accept", "SIM01"), "`ballast prices alerts`"),
        (("decisions", "show", "nope"), "`ballast decisions list`"),
        (("jobs", "show", 9999), "`ballast jobs list`"),
        (("models", "show", 9999), "`ballast models list`"),
        (("tokens", "revoke", 9999), "`ballast tokens list`"),
        (("tokens", "revoke", "mine"), "`ballast tokens list`"),
        (("performance", "nope"), "`ballast rebalance --portfolio`"),
        ((*DECIDE, TEN, "--strategy", "sac"), "`ballast train --algorithm sac --promote --wait`"),
        ((*DECIDE, TEN, "--strategy", "sac:model=my own"), "train --algorithm sac --name 'my own' --promote --wait`"),
        (("models", "show", "mine"), "--name mine --promote --wait`"),
        (("rebalance", "--preview", "--assets", TEN, "--as-of", "2020-06-30"), "--in-sample"),
        ((*BACKTEST, "hrp", "--assets", TEN, "--set", "steps=5"), "--retrain-every"),
        (("backtest", "--strategy", "nsrdmm", "--assets", TEN, "--from", "2020-01-01", "--to", LAST), "--until"),
    ],
)
def test_a_refusal_names_the_command_or_option_that_mends_it(shared, command, hint):
    assert hint in refusal(shared, *command)


def test_a_hint_is_given_only_for_the_cause_that_it_mends(shared, tmp_path):
    assert refusal(shared, *DECIDE, "sim01", "--strategy", "hrp").endswith("did you mean 'SIM01'?")
    stale = refusal(shared, "rebalance", "--assets", TEN, "--strategy", "hrp", "--as-of", "2024-06-28")
    assert "the last price of SIM01" in stale
    assert "--indicator" not in stale
    for column, amount in (("shares", 5), ("weight", 1)):
        (tmp_path / "h.csv").write_text(f"asset,{column}\nSIM11,{amount}\n")
        message = refusal(shared, *DECIDE, TEN, "--strategy", "hrp", "--holdings", tmp_path / "h.csv")
        assert "'SIM11', which is not among the assets" in message
        assert ("--outside sell" in message) == (column == "shares")


def test_a_new_store_says_how_to_fill_it(empty, tmp_path):
    assert "`ballast prices import`" in refusal(empty, "train")
    assert "`ballast prices import`" in refusal(empty, *BACKTEST, "hrp", "--random", 1, "--size", 2)
    prices = pd.read_csv(io.StringIO(empty.run("prices", "simulate", "--assets", 2, "--years", 3)), index_col=0)
    prices[::5].to_csv(tmp_path / "weekly.csv")
    prices.to_csv(tmp_path / "daily.csv")
    empty.run("prices", "import", tmp_path / "weekly.csv")
    assert "--lag-days 0" in refusal(empty, *BACKTEST, "hrp", "--assets", "SIM01,SIM02", "--lag-days", 1)
    assert "--replace" in refusal(empty, "--json", "prices", "import", tmp_path / "daily.csv")


@pytest.mark.parametrize("name", ["O'NEIL $HOME; {date}", "-X"])
def test_a_quarantined_price_is_settled_by_the_command_shown_wherever_it_is_met(name, tmp_path):
    with running() as stack:
        load_simulation(stack)
        prices = pd.read_csv(stack.home / "prices.csv", index_col=0)[["SIM14"]].rename(columns={"SIM14": name})
        prices.loc["2023-06-01":] /= 4
        prices.to_csv(tmp_path / "split.csv")
        assert "quarantined" in stack.run("prices", "import", tmp_path / "split.csv")
        assets = f"SIM01,{name}"
        with pytest.raises(grpc.RpcError) as error:
            stack.allocation.Rebalance(simple(assets=assets.split(",")))
        assert "quarantined" in error.value.details()
        assert "ballast" not in error.value.details()

        call = (*DECIDE, assets, "--strategy", "hrp")
        hint = re.search("`ballast (prices accept .*?)`", refusal(stack, *call))[1]
        months = stack.run(*BACKTEST, "hrp", "--assets", assets, "--report", tmp_path / "r.html")
        report = json.loads(re.search('id="data">(.*?)</script>', (tmp_path / "r.html").read_text())[1])
        for text in (months, " ".join([report["results"][0]["failures"][0]["message"], *report["notes"]])):
            assert hint in text
            assert "`ballast prices alerts`" in text
        late = ("backtest", "--strategy", "hrp", "--assets", assets, "--from", "2023-08-01", "--to", LAST)
        assert hint in refusal(stack, *late)
        assert hint in stack.run("jobs", "show", stack.json("jobs", "list")["jobs"][0]["job_id"])
        assert hint in stack.attempt("benchmarks", "--assets", assets, "--as-of", LAST).stderr

        stack.run(*shlex.split(hint))
        assert [position["asset"] for position in stack.json(*call)["positions"]] == ["SIM01", name]


def test_the_help_names_the_default_algorithm(empty):
    assert re.search(r"--algorithm .*by default\s+nsrdmm", empty.run("train", "--help"))
