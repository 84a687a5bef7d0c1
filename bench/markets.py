"""The portfolios that `nsrdmm`'s forecast is scored on. Models are trained on the US stocks alone."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bench.common import DATA, FUNDS, accept_jumps, complete_stocks, indian_prices
from harness import Stack

BILL_FUNDS = ["BIL", "SHV", "MINT", "SGOV"]


@dataclass
class Market:
    portfolios: Path
    last_date: str = "2023-12-31"

    def backtest(self, stack: Stack, strategies: list[str], start: str, end: str) -> list[Any]:
        """A result for each strategy, in order."""
        period = ("--from", start, "--to", min(end, self.last_date))
        results = stack.json("backtest", "--strategy", *strategies, "--portfolios", self.portfolios, *period)["results"]
        if any(result["failed_months"] or result["failed_portfolios"] for result in results):
            raise RuntimeError(f"some months of {self.portfolios.name} failed, so the scores would not be comparable")
        return list(results[: len(strategies)])


def store_other_markets(stack: Stack) -> None:
    indian_prices().to_csv(stack.home / "india.csv")
    stack.run("prices", "import", stack.home / "india.csv", FUNDS)
    accept_jumps(stack)


def markets(folder: Path, start: str, share: float = 1) -> dict[str, Market]:
    """Each has only assets that were listed a year before `start`. `share` thins the portfolios of US stocks."""

    def listed(prices: pd.DataFrame) -> list[str]:
        return list(prices.columns[prices.loc[: pd.Timestamp(start) - pd.DateOffset(years=1)].notna().any()])

    def tens(names: list[str]) -> list[str]:
        random = np.random.default_rng(0)
        return [",".join(random.choice(names, 10, replace=False)) for _ in range(20)]

    def stocks(size: int) -> list[str]:
        lines = (DATA / f"portfolios-{size}.txt").read_text().split()
        return lines[: round(share * len(lines))]

    funds = pd.read_csv(FUNDS, index_col=0, parse_dates=True)
    stock_funds, india = listed(funds.loc[:, :"IGF"]), listed(indian_prices())
    portfolios = {
        "10 stocks": stocks(10),
        "50 stocks": stocks(50),
        "374 stocks": [",".join(complete_stocks())],
        "India, by tens": tens(india),
        "India, all": [",".join(india)],
        "Stock funds, by tens": tens(stock_funds),
        "Stock funds, all": [",".join(stock_funds)],
        "Mixed funds, by tens": tens(listed(funds.drop(columns=BILL_FUNDS))),
    }
    found = {}
    for name, lines in portfolios.items():
        path = folder / f"{name} from {start}"
        path.write_text("\n".join(lines))
        found[name] = Market(path, "2022-05-31") if name.startswith("India") else Market(path)
    return found
