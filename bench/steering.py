"""The steered 60/40 of VTI and AGG against the plain one. Its settings were chosen on prices up to 2016-03.

`steering:off` runs only with learning off, and `steering:learned` only with a model that is retrained every year.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from bench.common import DATA, FUNDS, SP500, stack_with, table
from harness import Stack

PERIODS = {
    "2007-07 to 2023-12": slice(None),
    "up to 2016-03": slice(None, "2016-03"),
    "from 2016-04": slice("2016-04", None),
}


def daily_wealth(reply: Any, path: Any, prices: pd.DataFrame) -> pd.Series:
    """A backtest's wealth on each day, so that one run can be scored over several periods.

    Each month's weights are bought a day after the decision, and its costs are paid on its last day.
    """
    assets = reply["portfolios"][0]["assets"]
    decided = np.reshape(path["weights"], (-1, len(assets)))
    dates = reply["dates"]
    months, opening, held = [], 1.0, np.zeros(len(assets))
    for start, end, weights, earned in zip(dates[:-1], dates[1:], decided, path["monthly_returns"], strict=True):
        month = prices.loc[start:end, assets]
        lag = 1 + held @ (month.iloc[1] / month.iloc[0] - 1)
        growth = month.iloc[1:] / month.iloc[1]
        value = 1 + (growth - 1) @ weights
        held = weights * growth.iloc[-1].to_numpy() / value.iloc[-1]
        wealth = opening * lag * value
        opening *= 1 + earned
        wealth.iloc[-1] = opening
        months.append(wealth)
    return pd.concat(months)


def drawdown(wealth: pd.Series) -> float:
    return float((1 - wealth / wealth.cummax()).max())


def rows(stack: Stack, strategy: str, *options: object) -> Iterator[list[object]]:
    target = stack.home / "target.csv"
    target.write_text("VTI,60\nAGG,40\n")
    (bill_rate,) = pd.read_csv(DATA / "tbill-3m.csv.gz", index_col=0, nrows=0).columns
    reply = stack.json(
        *("backtest", "--strategy", strategy, "target", "--target", target, "--cash-series", bill_rate),
        *("--from", "2007-06-01", "--to", "2023-12-31", "--weights", stack.home / "weights.csv", *options),
    )
    prices = pd.read_csv(FUNDS, index_col=0, parse_dates=True)
    paths = {}
    for name, result in zip(("steered", "plain", "1/N"), reply["results"], strict=True):
        (path,) = result["portfolios"]
        wealth = daily_wealth(reply, path, prices)
        if result["failed_months"] or abs(drawdown(wealth) - result["daily_max_drawdown"]) > 1e-3:
            raise RuntimeError(f"some months of {name} failed, or its daily wealth is not the backtest's")
        months = pd.DataFrame(
            {"return": path["monthly_returns"], "cash": reply["cash_returns"], "traded": path["monthly_traded"]},
            index=pd.to_datetime(reply["dates"][1:]),
        )
        paths[name] = (wealth, months)
    for period, span in PERIODS.items():
        for name, (wealth, all_months) in paths.items():
            months = all_months.loc[span]
            excess = months["return"] - months["cash"]
            fall = drawdown(wealth.loc[span])
            yield [
                period,
                name,
                float(12**0.5 * excess.mean() / excess.std()),
                f"{fall:.1%}",
                "" if name == "plain" else f"{fall / drawdown(paths['plain'][0].loc[span]) - 1:+.0%}",
                f"{(1 + months['return']).prod() ** (12 / len(months)) - 1:.1%}",
                f"{12**0.5 * months['return'].std():.1%}",
                f"{months['traded'].mean():.1%}",
            ]


def main(*parts: str) -> None:
    header = ["period", "60/40", "Sharpe", "daily drawdown", "against plain", "return", "volatility", "traded"]
    with stack_with(FUNDS, SP500) as stack:
        stack.run("prices", "import", "--indicator", DATA / "tbill-3m.csv.gz")
        if "learned" not in parts:
            table("With learning off, net of 10 bp", header, rows(stack, "nsrdmm:risk=auto"))
        if "off" not in parts:
            table("Retrained every year, net of 10 bp", header, rows(stack, "nsrdmm", "--retrain-every", 12))
