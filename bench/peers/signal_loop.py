"""signal_loop.py PRICES SIGNAL MANDATE: a monthly signal under mean-variance, walked forward in CVXPY. Prints JSON.

It follows the manual. Each month's ideal has the most mu'w - 5 w'Cw within the caps. The target has the most of that
less costs, with each weight between its holding and its ideal. C is Ledoit and Wolf's, shrunk toward the identity.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cvxpy as cp
import numpy as np
import pandas as pd

RISK_AVERSION = 5
WINDOW, DAYS_A_MONTH = 756, 21
SCALE = 100  # The solvers' default tolerances suit an objective in percent.
NO_WEIGHT = 1e-7  # Less than this is a solver's zero.
TRIAL_MONTHS = 3

# From the expected returns, the covariance, the holdings, the rate of cost and the bounds, to the weights.
Solve = Callable[[Any, Any, Any, float, Any, Any], Any]


def ledoit_wolf(returns: Any) -> Any:
    days, n = returns.shape
    centred = returns - returns.mean(0)
    sample = centred.T @ centred / days
    prior = np.trace(sample) / n * np.eye(n)
    noise = (((centred**2).sum(1) ** 2).mean() - (sample**2).sum()) / days
    intensity = min(1, noise / ((sample - prior) ** 2).sum())
    return DAYS_A_MONTH * (intensity * prior + (1 - intensity) * sample)


def rebuilt(solver: str, sectors: Any, caps: Any) -> Solve:
    """States the problem afresh each time, with the covariance as it is and only the assets that may be held."""

    def solve(mean: Any, covariance: Any, held: Any, cost: float, low: Any, high: Any) -> Any:
        free = high > NO_WEIGHT
        w, weights = cp.Variable(free.sum()), np.zeros(len(mean))
        loss = RISK_AVERSION * cp.quad_form(w, cp.psd_wrap(covariance[np.ix_(free, free)])) - mean[free] @ w
        if cost:
            loss += cost * cp.norm1(w - held[free])
        limits = [cp.sum(w) == 1, w >= low[free], w <= high[free], sectors[:, free] @ w <= caps]
        cp.Problem(cp.Minimize(SCALE * loss), limits).solve(solver)
        weights[free] = w.value
        return weights

    return solve


def parametrised(solver: str, sectors: Any, caps: Any) -> Solve:
    """Compiles the problem once and starts each solve from the last. A parameter can be a factor of C, but not C."""
    n = sectors.shape[1]
    w, trades = cp.Variable(n), cp.Variable(n)
    mu, start, lower, upper = (cp.Parameter(n) for _ in range(4))
    factor, rate = cp.Parameter((n, n)), cp.Parameter(nonneg=True)
    loss = RISK_AVERSION * cp.sum_squares(factor @ w) - mu @ w + rate * cp.norm1(trades)
    limits = [cp.sum(w) == 1, w >= lower, w <= upper, sectors @ w <= caps, trades == w - start]
    problem = cp.Problem(cp.Minimize(SCALE * loss), limits)

    def solve(mean: Any, covariance: Any, held: Any, cost: float, low: Any, high: Any) -> Any:
        mu.value, start.value, rate.value, lower.value, upper.value = mean, held, cost, low, high
        factor.value = np.linalg.cholesky(covariance).T
        problem.solve(solver, warm_start=True)
        return w.value

    return solve


def walk(prices: Any, signal: Any, mandate: Any, solve: Solve) -> list[float]:
    """The net return from each of the signal's dates to the next."""
    closes, days = prices.to_numpy(), prices.index.get_indexer(signal.index)
    daily = np.diff(np.log(closes), axis=0)
    cost, n = mandate["cost_bps"] / 1e4, closes.shape[1]
    held, returns = np.zeros(n), list[float]()
    for day, end, annual in zip(days[:-1], days[1:], signal.to_numpy()[:-1], strict=True):
        forecast = annual / 12, ledoit_wolf(daily[day - WINDOW : day])
        ideal = solve(*forecast, held, 0, np.zeros(n), np.full(n, mandate["max_weight"]))
        target, paid = ideal, 0  # The opening purchase is free.
        if returns:
            high = np.minimum(np.maximum(held, ideal), mandate["max_weight"])
            target = solve(*forecast, held, cost, np.minimum(np.minimum(held, ideal), high), high)
            paid = cost * abs(target - held).sum()
        grown = target * closes[end] / closes[day]
        returns.append(grown.sum() - target.sum() - paid)
        held = grown / grown.sum()
    return returns


def main() -> None:
    signal = pd.read_csv(sys.argv[2], index_col=0)
    prices = pd.read_csv(sys.argv[1], index_col=0)[signal.columns]
    mandate = json.loads(Path(sys.argv[3]).read_text())
    sectors = np.array([signal.columns.isin(group["assets"]) for group in mandate["groups"]], float)
    caps = np.array([group["max_weight"] for group in mandate["groups"]])

    def timed(solve: Solve, months: Any) -> dict[str, Any]:
        start, processor = time.perf_counter(), time.process_time()
        returns = walk(prices, months, mandate, solve)
        return {
            "seconds": time.perf_counter() - start,
            "processor": time.process_time() - processor,
            "returns": returns,
        }

    for solver in (cp.CLARABEL, cp.OSQP):
        forms = {form.__name__: form(solver, sectors, caps) for form in (rebuilt, parametrised)}
        trials = {}
        for name, solve in forms.items():
            timed(solve, signal[:2])  # Compiling is not counted.
            trials[name] = timed(solve, signal[: TRIAL_MONTHS + 1])["seconds"]
        form = min(trials, key=trials.__getitem__)
        print(json.dumps({"solver": solver, "form": form} | timed(forms[form], signal)), flush=True)


main()
