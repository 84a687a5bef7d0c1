"""The thesis's experiment, with 1/N, intervals and three seeds.

`thesis:claims` tests its two claims, and `thesis:proposals` its last two proposals. Without a part, both are run.
"""

import statistics
import sys
from collections.abc import Iterator
from typing import Any

from bench.common import DATA, SP500, TEST_PERIOD, complete_stocks, mean_of, stack_with, table
from harness import Stack

SEEDS = (0, 1, 2)
Learners = dict[str, tuple[str, dict[str, object]]]
Runs = dict[str, list[Any]]
LEARNERS: Learners = {
    "NSRDMM with momentum": ("nsrdmm-paper", {}),
    "NSRDMM without": ("nsrdmm-paper", {"momentum": "false"}),
    "NSRDMM with z constant": ("nsrdmm-paper", {"latent": "false"}),
    "SAC": ("sac", {"cost_bps": 0}),
    "DDPG": ("ddpg", {"cost_bps": 0}),
}
ORIGINAL = "NSRDMM, original"
PROPOSALS: Learners = {
    ORIGINAL: ("nsrdmm-paper", {}),
    "NSRDMM, data=simulated": ("nsrdmm-paper", {"data": "simulated"}),
    "NSRDMM, summary=attention": ("nsrdmm-paper", {"summary": "attention"}),
}
# A tenth of the thesis's steps, so that the nine runs take minutes. Validation keeps an early policy at any length.
PROPOSAL_STEPS = 1000
CLASSICAL = {
    "Minimum variance": "min-variance:risk=ewma",
    "Mean-variance": "mean-variance:risk=ewma",
    "Equal risk": "equal-risk:risk=ewma",
    "1/N": "equal-weight:risk=ewma",
}
# The means of tables 5.1 to 5.3, over the thesis's own 20 portfolios.
PUBLISHED = {
    "NSRDMM with momentum": (1.00, 0.71, 0.26),
    "NSRDMM without": (1.00, 0.71, 0.26),
    "SAC": (0.91, 0.64, 0.29),
    "DDPG": (0.88, 0.66, 0.28),
    "Minimum variance": (0.95, 0.75, 0.24),
    "Equal risk": (0.93, 0.76, 0.23),
}
SCORES = ("log_return", "sharpe", "max_drawdown")
STEPS = (500, 1000, 2000, 3000, 5000, 10_000)


def curve(model: Any, name: str) -> dict[int, float]:
    found = next(one for one in model["losses"] if one["name"] == name)
    return dict(zip(found["steps"], found["values"], strict=True))


def score_rows(results: Runs) -> Iterator[list[object]]:
    for name, runs in results.items():
        published = [f" ({value:.2f})" for value in PUBLISHED[name]] if name in PUBLISHED else [""] * 3
        gaps = [run["against_equal_weight"] for run in runs]
        intervals = "; ".join(
            f"{gap['sharpe_difference']:+.2f} [{gap['lower']:+.2f}, {gap['upper']:+.2f}]" for gap in gaps
        )
        scores = (f"{mean_of(runs, key):.3f}{beside}" for key, beside in zip(SCORES, published, strict=True))
        yield [name, *scores, mean_of(runs, "traded_per_month"), "" if name == "1/N" else intervals]


def print_portfolios(results: Runs) -> None:
    for number, key in enumerate(SCORES, 1):
        rows = ([p + 1, *(runs[0]["portfolios"][p][key] for runs in results.values())] for p in range(20))
        table(f"Table 5.{number}, {key}: the first seed on the first 20 portfolios", ["portfolio", *results], rows)


def print_seeds(results: Runs) -> None:
    def row(name: str) -> list[object]:
        gaps = [
            run["sharpe"] - original["sharpe"] for run, original in zip(results[name], results[ORIGINAL], strict=True)
        ]
        error = statistics.stdev(gaps) / len(gaps) ** 0.5
        return [name, *(run["sharpe"] for run in results[name]), statistics.fmean(gaps), error]

    header = ["learner", *(f"seed {seed}" for seed in SEEDS), "mean less the original's", "its standard error"]
    table("Sharpe ratio by seed", header, map(row, PROPOSALS))


def print_training(models: Runs) -> None:
    def efficiency(runs: list[Any]) -> list[object]:
        curves = [curve(model, "validation_score") for model in runs]
        at_steps = [statistics.fmean(one[step] for one in curves) if step in curves[0] else "" for step in STEPS]
        return [*at_steps, mean_of(runs, "validation_score"), ", ".join(str(model["kept_step"]) for model in runs)]

    def losses(runs: list[Any]) -> list[object]:
        names = ("state", "reward", "kl", "policy", "validation_state", "validation_reward")
        return [statistics.fmean(curve(model, name)[model["steps"]] for model in runs) for name in names]

    table(
        "Validation Sharpe ratio by step",
        ["learner", *map(str, STEPS), "best", "kept at"],
        ([name, *efficiency(runs)] for name, runs in models.items()),
    )
    header = ["learner", "state", "reward", "KL", "policy", "validation state", "validation reward"]
    table("Last losses", header, ([name, *losses(runs)] for name, runs in models.items() if "NSRDMM" in name))


def train(stack: Stack, learners: Learners, steps: int) -> Runs:
    until = ("--until", "2016-03-31", "--assets", ",".join(complete_stocks()))

    def model(algorithm: str, settings: dict[str, object], seed: int) -> Any:
        trained = stack.train(algorithm, *until, "--seed", seed, steps=steps, **settings)
        return stack.json("models", "show", trained["model_id"])

    # No claim rests on the slow Cholesky decoder, so it gets one seed.
    return {
        name: [model(algorithm, settings, seed) for seed in (SEEDS[:1] if "momentum" in settings else SEEDS)]
        for name, (algorithm, settings) in learners.items()
    }


def backtest(stack: Stack, models: Runs, classical: dict[str, str]) -> Runs:
    strategies = {
        name: [f"{model['algorithm']}:risk=ewma,model={model['model_id']}" for model in runs]
        for name, runs in models.items()
    }
    strategies |= {name: [text] for name, text in classical.items()}
    asked = [text for texts in strategies.values() for text in texts]
    terms = ("--portfolios", DATA / "portfolios-10.txt", *TEST_PERIOD, "--cost-bps", 0, "--lag-days", 0)
    by_text = dict(zip(asked, stack.json("backtest", "--strategy", *asked, *terms)["results"], strict=True))
    return {name: [by_text[text] for text in texts] for name, texts in strategies.items()}


def print_scores(title: str, results: Runs) -> None:
    header = [
        "strategy",
        "log return",
        "Sharpe",
        "month-end fall",
        "traded",
        "Sharpe less 1/N's, with its 95% interval, for each seed",
    ]
    table(title, header, score_rows(results))
    worse = [
        f"{name} (seed {seed})" if len(runs) > 1 else name
        for name, runs in results.items()
        for seed, run in zip(SEEDS, runs, strict=False)
        if run["against_equal_weight"]["verdict"] == "VERDICT_WORSE"
    ]
    print("\nWorse than 1/N after correction:", worse)


def claims(stack: Stack) -> None:
    models = train(stack, LEARNERS, STEPS[-1])
    results = backtest(stack, models, CLASSICAL)
    print_portfolios(results)
    print_scores("Means over 200 portfolios (and as published)", results)
    print_training(models)


def proposals(stack: Stack) -> None:
    models = train(stack, PROPOSALS, PROPOSAL_STEPS)
    results = backtest(stack, models, {"1/N": CLASSICAL["1/N"]})
    print_scores(f"The proposals, at {PROPOSAL_STEPS:,} steps: means over 200 portfolios", results)
    print_seeds(results)
    print_training(models)


def main(*parts: str) -> None:
    known = {"claims": claims, "proposals": proposals}
    if unknown := set(parts) - known.keys():
        sys.exit(f"The benchmark thesis has no part {min(unknown)}; choose from {', '.join(known)}.")
    with stack_with(SP500) as stack:
        for part in parts or known:
            known[part](stack)
