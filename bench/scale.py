"""How start-up, memory, the daily import and a small call grow with the store."""

import random
import statistics
import subprocess
from collections.abc import Iterator

import pandas as pd

from bench.common import seconds, table
from bench.speed import account_request, latencies, peak, restart, shown
from harness import BIN, running


def measure(assets: int) -> Iterator[object]:
    with running("--no-trainer") as stack:
        whole, day = stack.home / "prices.csv", stack.home / "day.csv"
        with whole.open("w") as file:
            subprocess.run(
                [BIN / "ballast", "prices", "simulate", "--assets", str(assets), "--years", "30"],
                stdout=file,
                check=True,
            )
        yield assets
        yield shown(seconds(lambda: stack.run("prices", "import", whole)))
        stack.run("prices", "accept", "--all")
        header, *_, last = whole.read_text().splitlines()
        taken = []
        for date in pd.bdate_range("2024-01-01", periods=5):
            draw = random.Random(date.day)
            prices = (f"{float(price) * draw.uniform(0.99, 1.01):.7g}" for price in last.split(",")[1:])
            day.write_text(f"{header}\n{date:%F},{','.join(prices)}\n")
            taken.append(seconds(lambda: stack.run("prices", "import", day)))
        yield shown(statistics.median(taken))
        yield peak(stack, "server")
        yield shown(restart(stack, "--no-trainer"))
        yield peak(stack, "server")
        requests = [account_request(draw.sample(header.split(",")[1:], 10), "equal-risk") for _ in range(1000)]
        yield shown(latencies(stack, requests)[500])


def main() -> None:
    header = ["assets", "first import", "daily import", "importing", "`ballast up`", "serving", "ten-asset `Rebalance`"]
    table("Thirty years of simulated daily prices", header, (list(measure(assets)) for assets in (50, 500, 5000)))
