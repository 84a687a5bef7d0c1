"""Every statistical forecaster on stocks, funds, India and the world file; risk.cpp does the work.

`risk` scores the months from 2016-04, and exits non-zero if the default misses a promise. `risk:design` scores only
months up to 2016-03, and is the one to choose settings by. `risk:time` times large forecasts.
"""

import io
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from bench.common import DATA, SP500, complete_stocks, indian_prices, table
from harness import BIN

FORECASTERS = ("auto", "factor", "two-speed", "ewma", "sample", "ledoit-wolf", "ledoit-wolf-identity")
PORTFOLIOS = ("1/N", "long-only", "with shorts", "tracking")
# The most that the default's volatility may be, as a share of two-speed's, on all the stocks.
PROMISES = {"with shorts": 0.88, "tracking": 0.98, "long-only": 1.0}


@dataclass
class Market:
    name: str
    prices: Path
    universes: list[list[str]]
    start: str
    end: str
    realised: str = "daily"  # Daily returns understate the risk of assets that close at different hours.


def panel(path: Path, folder: Path, frame: pd.DataFrame, start: str) -> tuple[Path, list[list[str]]]:
    """Saves the assets that were listed a year before the start."""
    listed = frame.loc[: pd.Timestamp(start) - pd.DateOffset(years=1)].notna().any() & frame.tail(10).notna().any()
    frame.loc[:, listed].to_csv(folder / path.stem)
    return folder / path.stem, [list(frame.columns[listed])]


def markets(folder: Path, design: bool) -> Iterator[Market]:
    start, end = ("2009-12-31", "2016-03-31") if design else ("2016-03-31", "2023-12-31")
    for size, count in ((10, 40), (50, 10)):
        lines = (DATA / f"portfolios-{size}.txt").read_text().split()[:count]
        yield Market(f"{size} stocks", SP500, [line.split(",") for line in lines], start, end)
    yield Market("374 stocks", SP500, [complete_stocks()], start, end)
    funds, india, world = DATA / "funds-60.csv.gz", DATA / "india.csv.gz", DATA / "world.csv.gz"
    yield Market("Funds", *panel(funds, folder, pd.read_csv(funds, index_col=0, parse_dates=True), start), start, end)
    yield Market("India", *panel(india, folder, indian_prices(), start), start, min(end, "2022-05-31"))
    if not design:
        frame = pd.read_csv(world, parse_dates=["date"]).pivot(index="date", columns="asset", values="adj close")
        yield Market("World", *panel(world, folder, frame, "2021-12-31"), "2021-12-31", end, "monthly")


def scored(market: Market) -> pd.DataFrame:
    """A fifth of each universe tracks 1/N of it. A single universe has five such subsets, as in the yardstick."""
    random = np.random.default_rng(0)
    lines = []
    for names in market.universes:
        draws = 5 if len(market.universes) == 1 else 1
        subsets = [np.array(names)[random.choice(len(names), max(len(names) // 5, 3), False)] for _ in range(draws)]
        lines.append(";".join(",".join(some) for some in (names, *subsets)))
    command = [str(BIN / "risk"), str(market.prices), market.start, market.end, *FORECASTERS]
    output = subprocess.run(command, input="\n".join(lines), stdout=subprocess.PIPE, text=True, check=True).stdout
    months = pd.read_csv(io.StringIO(output))
    months["realised"] = months[market.realised]
    return months


def summary(market: Market) -> pd.DataFrame:
    """By forecaster and portfolio: the realised volatility, and its ratio to the forecast."""
    months = scored(market)
    months["squares"] = months.realised * months.days
    months["ratio"] = months.realised / months.forecast
    totals = months.groupby(["forecaster", "portfolio", "universe"])[["squares", "days"]].sum()
    ratios = months.groupby(["forecaster", "portfolio"]).ratio
    return pd.DataFrame(
        {
            "volatility": ((totals.squares / totals.days) ** 0.5).groupby(["forecaster", "portfolio"]).mean(),
            # One month's return says too little for a median.
            "ratio": (ratios.median() if market.realised == "daily" else ratios.mean()) ** 0.5,
        }
    )


def rows(design: bool, misses: list[str]) -> Iterator[list[object]]:
    with tempfile.TemporaryDirectory() as folder:
        for market in markets(Path(folder), design):
            scores = summary(market)
            for forecaster in FORECASTERS:
                cells = (scores.loc[forecaster, portfolio] for portfolio in PORTFOLIOS)
                yield [market.name, forecaster, *(f"{cell.volatility:.2%} ({cell.ratio:.2f})" for cell in cells)]
            default = scores.loc["auto"]
            if market.name.endswith(("stocks", "Funds")):
                off = default.index[~default.ratio.between(0.75, 1.25)]
                misses += [f"{market.name}, {key}: realised over forecast is {default.ratio[key]:.3f}" for key in off]
            if market.name == "374 stocks":
                shares = default.volatility / scores.loc["two-speed"].volatility
                misses += [
                    f"{key}: {shares[key]:.3f} of two-speed" for key, most in PROMISES.items() if shares[key] > most
                ]


def times() -> None:
    command = [str(BIN / "risk"), str(DATA / "us-3000.csv.gz"), "time", "2023-12-29", "auto"]
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    runs = pd.read_csv(io.StringIO(output), names=["assets", "factors", "seconds"])
    medians = runs.groupby(["assets", "factors"]).seconds.median()
    table("The default forecast", ("assets", "as factors", "seconds"), medians.reset_index().itertuples(index=False))


def main(part: str = "test") -> None:
    misses: list[str] = []
    if part != "time":
        header = ("Market", "Forecaster", *PORTFOLIOS)
        table("Realised volatility, and its ratio to the forecast", header, rows(part == "design", misses))
    if part != "design":
        times()
        if misses:
            sys.exit("\n".join(misses))
