"""solvers.py DATA TIME_SOLVER [libraries]: the baseline's mandate problem, by each solver. Prints JSON rows."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any

import cvxpy as cp
import mandate_cvxpy as baseline
import market as mk
import numpy as np
import pandas as pd

Solve = Callable[[Any, Any], tuple[float, Any]]


def by_ballast(covariance: Any, sectors: Any) -> tuple[float, Any]:
    with tempfile.NamedTemporaryFile() as file:
        np.vstack([covariance, sectors]).tofile(file.name)
        command = [sys.argv[2], file.name, str(len(covariance)), str(len(sectors))]
        numbers = np.array(subprocess.run(command, capture_output=True, check=True).stdout.split(), float)
    return numbers[0], numbers[1:]


def by_cvxpy(solver: str) -> Solve:
    def solve(covariance: Any, sectors: Any) -> tuple[float, Any]:
        start = time.perf_counter()
        weights = baseline.rebalance(covariance, np.full(len(covariance), 1 / len(covariance)), sectors, solver)
        return time.perf_counter() - start, weights

    return solve


def by_library(solver: str, **options: object) -> Solve:
    """The library's own time on the problem in buys and sells, at a tolerance that money needs."""

    def solve(covariance: Any, sectors: Any) -> tuple[float, Any]:
        n = len(covariance)
        trades = cp.Variable(2 * n)
        net = np.hstack([np.eye(n), -np.eye(n)])
        pull = net.T @ covariance.sum(1) * 2 / n
        risk = cp.quad_form(trades, cp.psd_wrap(net.T @ covariance @ net)) + pull @ trades
        limits = [trades >= 0, trades <= np.repeat([2 / n, 1 / n], n), net.sum(0) @ trades == 0]
        limits += [sectors @ net @ trades <= 0.05, cp.sum(trades) <= baseline.MAX_TRADED]
        problem = cp.Problem(
            cp.Minimize(100 * (baseline.RISK_AVERSION * risk + baseline.COST * cp.sum(trades))), limits
        )
        data, chain, inverse = problem.get_problem_data(solver, solver_opts=dict(options))
        start = time.perf_counter()
        solution = chain.solve_via_data(problem, data, solver_opts=dict(options))
        taken = time.perf_counter() - start
        problem.unpack_results(solution, chain, inverse)
        return taken, 1 / n + net @ trades.value

    return solve


def objective(weights: Any, covariance: Any) -> float:
    return float(
        baseline.RISK_AVERSION * weights @ covariance @ weights + baseline.COST * abs(weights - 1 / len(weights)).sum()
    )


def breach(weights: Any, sectors: Any) -> float:
    n = len(weights)
    trades = weights - 1 / n
    return float(
        max(
            abs(trades.sum()),
            -weights.min(),
            weights.max() - 3 / n,
            (sectors @ trades).max() - 0.05,
            abs(trades).sum() - baseline.MAX_TRADED,
        )
    )


def main() -> None:
    market = mk.build_market(mk.read_prices(f"{sys.argv[1]}/sp500.csv.gz"))
    sector_of = pd.read_csv(f"{sys.argv[1]}/sp500-sectors.csv", index_col=0)["sector"]
    solvers = {
        "Ballast": by_ballast,
        "CVXPY with Clarabel": by_cvxpy(cp.CLARABEL),
        "CVXPY with OSQP": by_cvxpy(cp.OSQP),
    }
    if sys.argv[3:]:
        solvers["OSQP alone"] = by_library(cp.OSQP, eps_abs=1e-8, eps_rel=1e-8, max_iter=4000)
        solvers["ProxQP alone"] = by_library(cp.PROXQP, eps_abs=1e-8, backend="dense")
        solvers["HiGHS alone"] = by_library(cp.HIGHS, time_limit=5.0)
    for n in (10, 100, len(market.tickers)):
        sectors = pd.get_dummies(sector_of[market.tickers[:n]]).to_numpy(float).T
        covariances = [market.covariance[month, :n, :n] for month in market.span(mk.TEST)[::8]]
        references = [
            objective(by_library(cp.CLARABEL, tol_gap_abs=1e-12, tol_gap_rel=1e-12, tol_feas=1e-12)(c, sectors)[1], c)
            for c in covariances
        ]
        plain = [objective(by_cvxpy(cp.CLARABEL)(c, sectors)[1], c) for c in covariances]
        for name, solve in solvers.items():
            answers = [solve(covariance, sectors) for covariance in covariances]
            values = np.array([objective(weights, c) for (_, weights), c in zip(answers, covariances, strict=True)])
            row = {"assets": n, "solver": name, "seconds": statistics.median(taken for taken, _ in answers)}
            row |= {"gap": abs(values / references - 1).max(), "above_clarabel": (values / plain - 1).max()}
            print(json.dumps(row | {"breach": max(breach(weights, sectors) for _, weights in answers)}), flush=True)


main()
