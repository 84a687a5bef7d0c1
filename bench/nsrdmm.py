"""The default `nsrdmm`, trained to 2016-03, on the months after. These figures are reported and never tuned on."""

import statistics
from collections.abc import Iterator
from typing import Any

import pandas as pd

from ballast.v1.allocation_service_pb2 import SimulateScenariosRequest
from bench.common import DATA, SP500, mean_of, stack_with, table
from bench.markets import Market, markets, store_other_markets
from harness import Stack

ESTIMATORS = ("auto", "factor", "two-speed", "ewma", "sample", "ledoit-wolf")
START, END = "2016-04-01", "2023-12-31"


def backtest(stack: Stack, market: Market, groups: dict[str, list[str]]) -> dict[str, list[Any]]:
    results = iter(market.backtest(stack, [text for texts in groups.values() for text in texts], START, END))
    return {name: [next(results) for _ in texts] for name, texts in groups.items()}


def risk_rows(stack: Stack, models: list[str], places: dict[str, Market]) -> Iterator[list[object]]:
    groups = {name: [f"min-variance:risk={name}"] for name in ESTIMATORS}
    groups |= {"nsrdmm": [f"min-variance:risk=nsrdmm,model={model}" for model in models], "1/N": ["equal-weight"]}
    for place, market in places.items():
        results = backtest(stack, market, groups)
        volatility = {name: mean_of(runs, "daily_volatility") for name, runs in results.items()}
        best = min(ESTIMATORS, key=volatility.__getitem__)
        by_seed = ", ".join(f"{run['daily_volatility'] / volatility[best] - 1:+.1%}" for run in results["nsrdmm"])
        likelihood = mean_of(results["nsrdmm"], "log_likelihood") - mean_of(results["auto"], "log_likelihood")
        yield [
            place,
            f"{volatility['1/N']:.2%}",
            f"{volatility['auto']:.2%}",
            f"{volatility[best]:.2%}, `{best}`",
            f"{volatility['nsrdmm']:.2%}",
            f"{volatility['nsrdmm'] / volatility[best] - 1:+.2%} ({by_seed})",
            f"{likelihood:+.3f}",
        ]


def policy_rows(stack: Stack, models: list[str], places: dict[str, Market]) -> Iterator[list[object]]:
    groups = {
        "nsrdmm": [f"nsrdmm:model={model}" for model in models],
        "with tilt=1": [f"nsrdmm:model={model},tilt=1" for model in models],
        "with learning off": ["nsrdmm:risk=auto"],
        "1/N": ["equal-weight"],
    }
    for place in ("10 stocks", "50 stocks", "Mixed funds, by tens"):
        for name, runs in backtest(stack, places[place], groups).items():
            gaps = [run["against_equal_weight"] for run in runs]
            difference, lower, upper = (mean_of(gaps, key) for key in ("sharpe_difference", "lower", "upper"))
            gap = f"{difference:+.3f} [{lower:+.2f}, {upper:+.2f}]"
            keys = ("annual_return", "volatility", "max_drawdown", "traded_per_month")
            scores = (f"{mean_of(runs, key):.1%}" for key in keys)
            yield [place, name, mean_of(runs, "sharpe"), "" if name == "1/N" else gap, *scores]


def exceedance(stack: Stack, models: list[str], size: int, horizon: int) -> str:
    """How often equal weights, restored monthly, lost more than the 95% value at risk."""
    prices = pd.read_csv(SP500, index_col=0, parse_dates=True).resample("ME").last().loc["2016-04":"2023-12"]
    beyond: list[bool] = []
    for number, line in enumerate((DATA / f"portfolios-{size}.txt").read_text().split()[: 120 // horizon]):
        assets = line.split(",")
        wealth = (1 + prices[assets].pct_change().mean(axis=1).fillna(0)).cumprod()
        for date, earned in (wealth.shift(-horizon) / wealth - 1).dropna().items():
            request = SimulateScenariosRequest(
                weights=dict.fromkeys(assets, 1 / size),
                as_of=date.strftime("%F"),
                horizon_months=horizon,
                paths=1000,
                seed=len(beyond),
                model=models[number % len(models)],
            )
            beyond.append(-earned > stack.allocation.SimulateScenarios(request).risks[1].value_at_risk)
    return f"{statistics.fmean(beyond):.1%}"


def regime_rows(stack: Stack, models: list[str]) -> Iterator[list[object]]:
    for month in ("2008-10", "2017-06", "2017-07", "2020-03"):
        regimes = [
            stack.json("regimes", "--model", model, "--from", f"{month}-01", "--to", pd.Period(month).end_time.date())[
                "months"
            ][0]["regime"]
            for model in models
        ]
        yield [month, ", ".join(f"{regime['stress']:.2f} {regime['label']}" for regime in regimes)]


def main(*parts: str) -> None:
    with stack_with(SP500) as stack:
        trained = [stack.train("nsrdmm", "--until", "2016-03-31", "--seed", seed) for seed in (0, 1, 2)]
        print("Passed the gate:", [model["gate"]["passed"] for model in trained])
        models = [model["model_id"] for model in trained]
        table("Stress", ["month", "each seed"], regime_rows(stack, models))
        rows = (
            [f"{size} stocks", exceedance(stack, models, size, 1), exceedance(stack, models, size, 6)]
            for size in (10, 50)
        )
        if "backtests" not in parts:
            table("How often the 95% value at risk was exceeded", ["portfolios", "1 month", "6 months"], rows)

        store_other_markets(stack)
        places = markets(stack.home, START)
        header = ["portfolios", "1/N", "auto", "the best estimator", "nsrdmm", "against the best", "likelihood gain"]
        table("Minimum variance: daily volatility", header, risk_rows(stack, models, places))
        header = ["portfolios", "strategy", "Sharpe", "less 1/N's", "return", "volatility", "month-end fall", "traded"]
        table("The default strategy, net of 10 bp", header, policy_rows(stack, models, places))
