"""Ten years of a monthly signal on 374 stocks, with costs and caps, against the same loop in CVXPY.

It fails unless Ballast's annual return is within 1 bp of that under Clarabel.
"""

import json
import os
import statistics
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bench.common import DATA, ROOT, SP500, complete_stocks, peer, seconds, stack_with, table
from harness import Stack

FIRST, LAST = "2013-12-31", "2023-12-29"
RISK = ":risk=ledoit-wolf-identity"
YEARS = (pd.Timestamp(LAST) - pd.Timestamp(FIRST)).days / 365.25
REPEATS = 3


def momentum(stocks: list[str]) -> Any:
    """Expected returns from 3% to 13%, by the rank of the last year's return without its last month."""
    prices = pd.read_csv(SP500, index_col=0)[stocks]
    month_ends = prices.groupby(prices.index.str[:7]).tail(1)
    ranks = (month_ends.shift(1) / month_ends.shift(12)).rank(axis=1, pct=True)
    return (0.03 + 0.1 * ranks).loc[FIRST:LAST].round(6)


def mandate_for(stocks: list[str]) -> dict[str, Any]:
    sectors = pd.read_csv(DATA / "sp500-sectors.csv", index_col=0)["sector"][stocks]
    groups = [{"name": name, "assets": list(of.index), "max_weight": 0.25} for name, of in sectors.groupby(sectors)]
    return {"max_weight": 0.02, "cost_bps": 10, "groups": groups}


def processor_seconds(stack: Stack) -> float:
    """Of the server, the trainer and the commands that have ended."""
    ticks = 0
    for program in ("server", "trainer"):
        fields = Path(f"/proc/{stack.pid(program)}/stat").read_text().rpartition(")")[2].split()
        ticks += int(fields[11]) + int(fields[12])  # utime and stime
    return ticks / os.sysconf("SC_CLK_TCK") + os.times().children_user + os.times().children_system


def time_backtest(stack: Stack, strategies: list[str], signal: Path, mandate: Path) -> dict[str, Any]:
    """The returns are the first strategy's."""
    exported = stack.home / "returns.csv"
    command = ("backtest", "--strategy", *strategies, "--signal", signal, "--mandate", mandate, "--lag-days", 0)
    command_line = (*command, "--from", FIRST, "--to", LAST, "--returns", exported)
    stack.run(*command_line)  # The trainer loads its prices.
    before = processor_seconds(stack)
    elapsed = statistics.median(seconds(lambda: stack.run(*command_line)) for _ in range(REPEATS))
    processor = (processor_seconds(stack) - before) / REPEATS
    returns = pd.read_csv(exported).groupby("strategy").get_group(strategies[0])["return"]
    return {"seconds": elapsed, "processor": processor, "returns": returns}


def annual(returns: Sequence[float]) -> float:
    return float(np.expm1(np.log1p(returns).sum() / YEARS))


def main() -> None:
    stocks = complete_stocks()
    with stack_with(SP500) as stack:
        signal, mandate = stack.home / "signal.csv", stack.home / "mandate.json"
        momentum(stocks).to_csv(signal)
        mandate.write_text(json.dumps(mandate_for(stocks)))
        ours = time_backtest(stack, ["mean-variance" + RISK], signal, mandate)
        runs = {"Ballast": ours}
        for line in peer(ROOT / "bench/peers/signal_loop.py", SP500, signal, mandate).splitlines():
            if line.startswith("{"):
                run = json.loads(line)
                runs[f"CVXPY with {run['solver']}, {run['form']}"] = run
        runs["Ballast, with `risk=auto`"] = time_backtest(stack, ["mean-variance"], signal, mandate)
    rows = (
        [
            name,
            *(f"{run[key]:.2f} ({run[key] / ours[key]:.1f}x)" for key in ("seconds", "processor")),
            f"{annual(run['returns']):.4%}",
        ]
        for name, run in runs.items()
    )
    title = f"{len(ours['returns'])} months of a signal on {len(stocks)} stocks"
    table(title, ["program", "seconds", "processor seconds", "annual return"], rows)
    reference = next(run for name, run in runs.items() if "CLARABEL" in name)
    miss = 1e4 * abs(annual(ours["returns"]) - annual(reference["returns"]))
    print(f"\nBallast is {miss:.3f} bp a year from CVXPY with Clarabel.")
    if not miss <= 1:
        sys.exit("That is more than the 1 bp allowed.")
