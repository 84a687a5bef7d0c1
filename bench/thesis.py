"""The thesis's experiment, with 1/N, intervals, three seeds, and tests of its two claims."""

import statistics
from collections.abc import Iterator
from typing import Any

from bench.common import DATA, SP500, TEST_PERIOD, complete_stocks, mean_of, stack_with, table

SEEDS = (0, 1, 2)
LEARNERS: dict[str, tuple[str, dict[str, object]]] = {
    "NSRDMM with momentum": ("nsrdmm-paper", {}),
    "NSRDMM without": ("nsrdmm-paper", {"momentum": "false"}),
    "NSRDMM with z constant": ("nsrdmm-paper", {"latent": "false"}),
    "SAC": ("sac", {"cost_bps": 0}),
    "DDPG": ("ddpg", {"cost_bps": 0}),
}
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


def score_rows(results: dict[str, list[Any]]) -> Iterator[list[object]]:
    for name, runs in results.items():
        published = [f" ({value:.2f})" for value in PUBLISHED[name]] if name in PUBLISHED else [""] * 3
        gaps = [run["against_equal_weight"] for run in runs]
        intervals = "; ".join(
            f"{gap['sharpe_difference']:+.2f} [{gap['lower']:+.2f}, {gap['upper']:+.2f}]" for gap in gaps
        )
        scores = (f"{mean_of(runs, key):.3f}{beside}" for key, beside in zip(SCORES, published, strict=True))
        yield [name, *scores, mean_of(runs, "traded_per_month"), "" if name == "1/N" else intervals]


def print_portfolios(results: dict[str, list[Any]]) -> None:
    for number, key in enumerate(SCORES, 1):
        rows = ([p + 1, *(runs[0]["portfolios"][p][key] for runs in results.values())] for p in range(20))
        table(f"Table 5.{number}, {key}: the first seed on the first 20 portfolios", ["portfolio", *results], rows)


def print_training(models: dict[str, list[Any]]) -> None:
    def efficiency(runs: list[Any]) -> list[object]:
        curves = [curve(model, "validation_score") for model in runs]
        at_steps = [statistics.fmean(one[step] for one in curves) if step in curves[0] else "" for step in STEPS]
        return [*at_steps, mean_of(runs, "validation_score"), ", ".join(str(model["kept_step"]) for model in runs)]

    def losses(runs: list[Any]) -> list[object]:
        names = ("state", "reward", "kl", "policy", "validation_state", "validation_reward")
        return [statistics.fmean(curve(model, name)[STEPS[-1]] for model in runs) for name in names]

    table(
        "Validation Sharpe ratio by step",
        ["learner", *map(str, STEPS), "best", "kept at"],
        ([name, *efficiency(runs)] for name, runs in models.items()),
    )
    header = ["learner", "state", "reward", "KL", "policy", "validation state", "validation reward"]
    table("Last losses", header, ([name, *losses(runs)] for name, runs in models.items() if "NSRDMM" in name))


def main() -> None:
    with stack_with(SP500) as stack:
        until = ("--until", "2016-03-31", "--assets", ",".join(complete_stocks()))
        models = {
            name: [
                stack.json("models", "show", stack.train(algorithm, *until, "--seed", seed, **settings)["model_id"])
                for seed in (
                    SEEDS[:1] if "momentum" in settings else SEEDS
                )  # no claim rests on the slow Cholesky decoder
            ]
            for name, (algorithm, settings) in LEARNERS.items()
        }
        strategies = {
            name: [f"{model['algorithm']}:risk=ewma,model={model['model_id']}" for model in runs]
            for name, runs in models.items()
        }
        strategies |= {name: [text] for name, text in CLASSICAL.items()}
        asked = [text for texts in strategies.values() for text in texts]
        reply = stack.json(
            "backtest",
            "--strategy",
            *asked,
            "--portfolios",
            DATA / "portfolios-10.txt",
            *TEST_PERIOD,
            "--cost-bps",
            0,
            "--lag-days",
            0,
        )
    by_text = dict(zip(asked, reply["results"], strict=True))
    results = {name: [by_text[text] for text in texts] for name, texts in strategies.items()}
    print_portfolios(results)
    header = [
        "strategy",
        "log return",
        "Sharpe",
        "drawdown",
        "traded",
        "Sharpe less 1/N's, with its 95% interval, for each seed",
    ]
    table("Means over 200 portfolios (and as published)", header, score_rows(results))
    print(
        "\nWorse than 1/N after correction:",
        [text for text, one in by_text.items() if one["against_equal_weight"]["verdict"] == "VERDICT_WORSE"],
    )
    print_training(models)
