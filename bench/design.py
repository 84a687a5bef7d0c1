"""The evidence for `nsrdmm`'s defaults: a walk forward that reads no price after 2016-03.

`design:walk` and `design:extras` are its halves. `design:KEY=VALUE` walks forward with that setting alone.
"""

import statistics
from collections.abc import Iterator

from bench.common import DATA, SP500, complete_stocks, mean_of, stack_with, table
from bench.markets import Market, markets, store_other_markets
from harness import Stack

FOLDS = (("2009-03-31", "2009-04-01", "2012-09-30"), ("2012-09-30", "2012-10-01", "2016-03-31"))
SEEDS = (0, 1)
VARIANTS = ("", "latent=false", "decision_weight=0", "indicators=VIX")
POLICIES = ("nsrdmm:{},speed=1", "nsrdmm:{}", "nsrdmm:risk=auto", "equal-weight")

Folds = list[dict[str, Market]]


def risk_rows(stack: Stack, folds: Folds, variants: list[str], defaults: dict[int, str]) -> Iterator[list[object]]:
    stocks = ",".join(complete_stocks())
    for variant in variants:
        settings = dict(setting.split("=") for setting in variant.split(",") if setting)
        gains: dict[str, list[tuple[float, float]]] = {place: [] for place in folds[0]}
        for fold, (until, start, end) in enumerate(FOLDS):
            models = [
                stack.train("nsrdmm", "--until", until, "--seed", seed, "--assets", stocks, **settings)["model_id"]
                for seed in SEEDS
            ]
            defaults.setdefault(fold, models[0])
            strategies = ["min-variance", *(f"min-variance:risk=nsrdmm,model={model}" for model in models)]
            for place, market in folds[fold].items():
                plain, *learned = market.backtest(stack, strategies, start, end)
                gains[place].append(
                    (
                        mean_of(learned, "daily_volatility") / plain["daily_volatility"] - 1,
                        mean_of(learned, "log_likelihood") - plain["log_likelihood"],
                    )
                )
        means = ([statistics.fmean(values) for values in zip(*pairs, strict=True)] for pairs in gains.values())
        yield [
            variant or "the defaults",
            *(f"{volatility:+.2%}, {likelihood:+.3f}" for volatility, likelihood in means),
        ]


def policy_rows(stack: Stack, folds: Folds, defaults: dict[int, str]) -> Iterator[list[object]]:
    for place in ("10 stocks", "Mixed funds, by tens"):
        runs = [
            folds[fold][place].backtest(stack, [one.format(f"model={model}") for one in POLICIES], *FOLDS[fold][1:])
            for fold, model in defaults.items()
        ]
        for policy, results in zip(POLICIES, zip(*runs, strict=True), strict=True):
            yield [
                place,
                policy.replace("{},", "").removesuffix(":{}"),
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
        chosen = [part for part in parts if "=" in part]
        if parts and not chosen and "walk" not in parts:
            return
        store_other_markets(stack)
        stack.run("prices", "import", "--indicator", DATA / "vix.csv.gz")
        folds = [markets(stack.home, start, share=0.3) for _, start, _ in FOLDS]
        defaults: dict[int, str] = {}
        title = "Minimum-variance volatility, and likelihood, against the default estimator"
        table(title, ["model", *folds[0]], risk_rows(stack, folds, chosen or list(VARIANTS), defaults))
        if not chosen:
            header = ["portfolios", "strategy", "Sharpe", "volatility", "month-end fall", "traded"]
            table("Policies, net of 10 bp", header, policy_rows(stack, folds, defaults))
