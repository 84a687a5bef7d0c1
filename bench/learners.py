"""The learners with their defaults, beside 1/N, net of costs. nsrdmm has a benchmark of its own."""

from collections.abc import Iterator

from bench.common import DATA, SP500, TEST_PERIOD, mean_of, stack_with, table
from harness import Stack

ANY_SIZE = ("emv", "emv method=q-learning", "dqn", "q-learning")
TEN_ASSETS = ("nsrdmm-paper", "ddpg", "sac", "reinforce", "actor-critic")
SCORES = ("annual_return", "volatility", "max_drawdown", "traded_per_month")


def rows(stack: Stack, models: dict[str, list[dict]], size: int) -> Iterator[list[object]]:
    for name in ("1/N", *ANY_SIZE, *(TEN_ASSETS if size == 10 else ())):
        trained = models.get(name, [])
        strategies = [f"{model['algorithm']}:model={model['model_id']}" for model in trained] or ["equal-weight"]
        command = ("backtest", "--portfolios", DATA / f"portfolios-{size}.txt", *TEST_PERIOD, "--strategy", *strategies)
        results = stack.json(*command)["results"][: len(strategies)]
        against = [result["against_equal_weight"] for result in results if trained]
        yield [
            name,
            mean_of(results, "sharpe"),
            ", ".join(f"{one['sharpe_difference']:+.2f}{'*' * (one['p_value'] < 0.05)}" for one in against),
            *(f"{mean_of(results, score):.1%}" for score in SCORES),
            sum(model["gate"]["passed"] for model in trained) if trained else "",
        ]


def main() -> None:
    with stack_with(SP500) as stack:
        models = {}
        for name in ANY_SIZE + TEN_ASSETS:
            algorithm, *assignments = name.split()
            settings = dict(assignment.split("=") for assignment in assignments)
            models[name] = [
                stack.train(algorithm, "--until", "2016-03-31", "--seed", seed, **settings)
                for seed in range(1 if name == "nsrdmm-paper" else 3)
            ]
        header = [
            "strategy",
            "Sharpe",
            "less 1/N's, by seed",
            "return",
            "volatility",
            "month-end fall",
            "traded",
            "passed gate",
        ]
        for size in (10, 50):
            table(f"{size} stocks, means over the seeds; * is p < 0.05", header, rows(stack, models, size))
