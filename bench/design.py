"""The evidence for `nsrdmm`'s defaults: a walk forward that reads no price after 2016-03."""

import statistics
from collections.abc import Iterator
from typing import Any

from bench.common import DATA, SP500, complete_stocks, mean_of, stack_with, table
from harness import Stack

FOLDS = (("2009-03-31", "2009-04-01", "2012-09-30"), ("2012-09-30", "2012-10-01", "2016-03-31"))
SEEDS = (0, 1)
VARIANTS: dict[str, dict[str, object]] = {
    "the defaults": {},
    "latent=false": {"latent": "false"},
    "decision_weight=0": {"decision_weight": 0},
    "indicators=VIX": {"indicators": "VIX"},
}
POLICIES = (
    "nsrdmm:{},speed=1",
    "nsrdmm:{},speed=0.3",
    "nsrdmm:{},tilt=0",
    "nsrdmm:risk=auto",
    "equal-risk",
    "min-variance",
    "equal-weight",
)


def panels(stack: Stack) -> dict[str, tuple[object, ...]]:
    names = [asset["asset"] for asset in stack.json("prices", "list")["assets"]]
    india = [name for name in names if name.endswith(".NS") and name != "NESTLEIND.NS"]
    funds = (DATA / "etf-multi-asset.csv.gz",)
    etfs = [series["asset"]["asset"] for series in stack.json("prices", "import", "--dry-run", *funds)["series"]]
    (stack.home / "india").write_text("\n".join(",".join((india * 2)[i : i + 10]) for i in range(0, len(india), 2)))
    (stack.home / "etfs").write_text("\n".join(",".join((etfs * 2)[i : i + 8]) for i in range(len(etfs))))
    return {
        "10 stocks": ("--portfolios", DATA / "portfolios-10.txt"),
        "50 stocks": ("--portfolios", DATA / "portfolios-50.txt"),
        "India": ("--portfolios", stack.home / "india"),
        "funds": ("--portfolios", stack.home / "etfs"),
    }


def backtest(stack: Stack, fold: int, portfolios: tuple[object, ...], strategies: list[str]) -> Any:
    return stack.json(
        "backtest", "--strategy", *strategies, *portfolios, "--from", FOLDS[fold][1], "--to", FOLDS[fold][2]
    )["results"]


def risk_rows(stack: Stack, defaults: dict[int, str]) -> Iterator[list[object]]:
    stocks = ",".join(complete_stocks())
    places = panels(stack)
    for name, settings in VARIANTS.items():
        gains: dict[str, list[tuple[float, float]]] = {place: [] for place in places}
        for fold, (until, _, _) in enumerate(FOLDS):
            models = [
                stack.train("nsrdmm", "--until", until, "--seed", seed, "--assets", stocks, **settings)["model_id"]
                for seed in SEEDS
            ]
            defaults.setdefault(fold, models[0])
            for place, portfolios in places.items():
                plain, *learned, _ = backtest(
                    stack,
                    fold,
                    portfolios,
                    ["min-variance", *(f"min-variance:risk=nsrdmm,model={model}" for model in models)],
                )
                gains[place].append(
                    (
                        mean_of(learned, "daily_volatility") / plain["daily_volatility"] - 1,
                        mean_of(learned, "log_likelihood") - plain["log_likelihood"],
                    )
                )
        means = ([statistics.fmean(values) for values in zip(*pairs, strict=True)] for pairs in gains.values())
        yield [name, *(f"{volatility:+.2%}, {likelihood:+.4f}" for volatility, likelihood in means)]


def policy_rows(stack: Stack, defaults: dict[int, str]) -> Iterator[list[object]]:
    for place, portfolios in panels(stack).items():
        folds = [
            backtest(stack, fold, portfolios, [policy.format(f"model={model}") for policy in POLICIES])
            for fold, model in defaults.items()
        ]
        for policy, results in zip(POLICIES, zip(*folds, strict=True), strict=True):
            yield [
                place,
                policy.replace("{},", ""),
                *(mean_of(results, key) for key in ("sharpe", "volatility", "max_drawdown", "traded_per_month")),
            ]


def exploration_rows(stack: Stack) -> Iterator[list[object]]:
    for exploration in ("learned", "decaying"):
        models = [
            stack.train("nsrdmm-paper", "--until", "2016-03-31", "--seed", seed, steps=2000, exploration=exploration)
            for seed in (0, 1, 2)
        ]
        yield [
            exploration,
            ", ".join(f"{model['validation_score']:.3f}" for model in models),
            mean_of(models, "validation_score"),
        ]


def tuning_rows(stack: Stack) -> Iterator[list[object]]:
    yield ["the defaults", stack.train("nsrdmm", "--until", "2016-03-31")["validation_score"], ""]
    best = stack.json("tune", "--until", "2016-03-31", "--trials", 6, "--parallel", 1, "--wait")["trials"][0]
    yield [
        "the best of 6 trials",
        best["validation_score"],
        ", ".join(f"{key}={value}" for key, value in sorted(best["settings"].items())),
    ]


def main(*parts: str) -> None:
    with stack_with(SP500) as stack:
        if not parts or "extras" in parts:
            table(
                "Exploration in nsrdmm-paper, 2,000 steps",
                ["exploration", "validation Sharpe ratios", "mean"],
                exploration_rows(stack),
            )
            table("Tuning nsrdmm", ["settings", "validation score", "found"], tuning_rows(stack))
        if not parts or "walk" in parts:
            stack.run("prices", "import", DATA / "india.csv.gz", DATA / "etf-multi-asset.csv.gz")
            stack.run("prices", "import", "--indicator", DATA / "vix.csv.gz")
            defaults: dict[int, str] = {}
            table(
                "Minimum-variance volatility, and likelihood, against the default estimator",
                ["model", *panels(stack)],
                risk_rows(stack, defaults),
            )
            table(
                "Policies, net of 10 bp",
                ["portfolios", "strategy", "Sharpe", "volatility", "drawdown", "traded"],
                policy_rows(stack, defaults),
            )
