"""A market with something for each part of a backtest's tables and report to show."""

import numpy as np
import pandas as pd
from conftest import load_simulation

PERIOD = ("--from", "2021-01-01", "--to", "2023-12-31")
MANY = [f"W{number:02}" for number in range(70)]
MARKUP = ["</script>", "<img src=x onerror=console.error(1)>", "=1+1"]
TWELVE = [
    "inverse-volatility",
    "min-variance",
    "min-variance:risk=ewma,risk_aversion=12.5,shorts=true",
    "equal-risk",
    "equal-risk:risk=ewma",
    "max-diversification",
    "hrp",
    "hrp:risk=ewma",
    "min-cvar",
    "mean-variance",
    "mean-variance:returns=historical",
    "max-sharpe",
]


def load_market(stack):
    """The simulated market, and assets that are named for what they do. Returns the prices of those."""
    load_simulation(stack)
    days = pd.bdate_range("2019-01-01", "2023-12-29", name="date")
    random = np.random.default_rng(1)

    def noise(deviation):
        return random.normal(0, deviation, len(days))

    market = noise(0.008)
    returns = {name: market * random.uniform(0.3, 2) + noise(0.005) + 3e-4 for name in MANY + MARKUP}
    returns |= {name: noise(0.015) for name in ("NOISY1", "NOISY2", "YOUNG1", "YOUNG2", "GONE", "HALTED", "DIP")}
    returns["STEADY"] = noise(0.002) + 8e-4
    prices = 100 * (1 + pd.DataFrame(returns, days)).cumprod()
    prices["RISING"] = 100 * (1 + 1e-3 + noise(1e-4)).cumprod()
    prices.loc[:"2022-06-01", ["YOUNG1", "YOUNG2"]] = np.nan
    prices.loc["2022-09-15":, "GONE"] = np.nan
    prices.loc["2022-03-10":"2022-04-12", "HALTED"] = np.nan
    # A fall of a quarter that no month end sees.
    prices["DIP"] = prices["RISING"] * (1 + noise(1e-4))
    prices.loc["2022-06-07":"2022-06-17", "DIP"] *= 1 - 0.05 * np.array([1, 2, 3, 4, 5, 4, 3, 2, 1])
    prices.to_csv(stack.home / "market.csv")
    stack.run("prices", "import", stack.home / "market.csv")
    (stack.home / "benchmark.csv").write_text("asset,weight\nW00,0.6\nW01,0.4\n")
    return prices
