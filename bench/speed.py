"""Each feature through gRPC and the CLI, beside its Python peer where there is one, in one run."""

import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import pandas as pd

from ballast.v1.allocation_service_pb2 import BatchRebalanceRequest
from ballast.v1.mandate_pb2 import Group, Mandate
from ballast.v1.rebalance_pb2 import Account, Holding, RebalanceRequest
from bench import solvers
from bench.common import (
    BASELINES,
    DATA,
    ROOT,
    SP500,
    TEST_PERIOD,
    complete_stocks,
    median_seconds,
    peer,
    seconds,
    stack_with,
    table,
)
from harness import BIN, Bearer, Stack, running, wait_until

PARTS = ("import", "training", "mandate", "backtest", "serving", "other", "large")


@dataclass
class Row:
    work: str
    seconds: float
    # Times the peer. It must be called before the next row is asked for, or not at all.
    peer: Callable[[], float] | None = None
    note: str = ""


def shown(taken: float) -> str:
    return f"{taken:.2f} s" if taken >= 1 else f"{1000 * taken:.3g} ms"


def cells(row: Row) -> list[str]:
    theirs = row.peer() if row.peer else None
    comparison = [shown(theirs), f"{theirs / row.seconds:.1f}x"] if theirs else ["", ""]
    return [row.work, shown(row.seconds), *comparison, row.note]


def peak(stack: Stack, program: str) -> str:
    status = Path(f"/proc/{stack.pid(program)}/status").read_text()
    return f"{program} peak {int(status.split('VmHWM:')[1].split()[0]) // 1024} MB"


def restart(stack: Stack, *options: str) -> float:
    """Also starts the peaks of memory afresh."""
    stack.run("down")
    return seconds(lambda: stack.up(*options))


def account_request(
    assets: list[str], strategy: str, as_of: str = "2023-12-29", sectors: dict[str, str] | None = None
) -> RebalanceRequest:
    """Equal holdings worth a million each. With `sectors`, under the mandate of the CVXPY baseline."""
    account = Account(
        holdings=[Holding(asset=asset, shares=1e4) for asset in assets],
        quotes=dict.fromkeys(assets, 100),
        confirmed_assets=assets,
    )
    mandate = Mandate(cost_bps=10, max_weight=min(1, 3 / len(assets)))
    if sectors:
        mandate.max_traded = 0.4
        for sector in sorted({sectors[asset] for asset in assets}):
            members = [asset for asset in assets if sectors[asset] == sector]
            mandate.groups.append(
                Group(name=sector, assets=members, max_weight=min(1, len(members) / len(assets) + 0.05))
            )
    return RebalanceRequest(assets=assets, as_of=as_of, strategy=strategy, account=account, mandate=mandate)


def latencies(stack: Stack, requests: list[RebalanceRequest]) -> list[float]:
    taken = []
    for request in requests:
        start = time.perf_counter()
        stack.allocation.Rebalance(request)
        taken.append(time.perf_counter() - start)
    return sorted(taken)


def import_rows(binaries: Path) -> Iterator[Row]:
    def import_once(file: Path) -> tuple[float, str]:
        with running("--no-trainer", binaries=binaries) as stack:
            return seconds(lambda: stack.run("prices", "import", file)), peak(stack, "server")

    @cache
    def peer_runs() -> list[list[str]]:
        runs = []
        for _ in range(3):
            with running("--no-trainer", binaries=binaries) as stack:
                runs.append(peer(ROOT / "bench/peers/import_prices.py", SP500, stack.database_url).split())
        return runs

    def peer_seconds(column: int) -> float:
        return statistics.median(float(run[column]) for run in peer_runs())

    ours = statistics.median(import_once(SP500)[0] for _ in range(3))
    for column, kind in enumerate(("the same packed table", "a row for each price")):
        yield Row(f"Import sp500.csv.gz (pandas and COPY, {kind})", ours, partial(peer_seconds, column))
    with tempfile.TemporaryDirectory() as folder:
        prices = pd.read_csv(SP500, index_col=0, dtype=str)
        big = Path(folder) / "big.csv.gz"
        pd.concat([prices.add_suffix(f".{i}") for i in range(10)], axis=1).to_csv(
            big, compression={"method": "gzip", "compresslevel": 1}
        )
        taken, memory = sorted(import_once(big) for _ in range(3))[1]
    yield Row("Import ten times that", taken, note=f"{taken / ours:.1f} times as long; {memory}")


def mandate_rows(stack: Stack) -> Iterator[Row]:
    stocks = complete_stocks()
    sectors = pd.read_csv(DATA / "sp500-sectors.csv", index_col=0)["sector"].to_dict()
    dates = [month.end_time.strftime("%F") for month in pd.period_range("2016-04", "2023-11", freq="M")[::8]]
    measured = solvers.measure(stack.binaries)
    for n in (10, 100, len(stocks)):
        ours, *others = (one["seconds"] for one in measured if one["assets"] == n)
        yield Row(f"Mandate solve, {n} assets (CVXPY's faster solver)", ours, partial(min, others))
        requests = [account_request(stocks[:n], "min-variance:risk=ewma", date, sectors) for date in dates]
        yield Row(
            f"Whole `Rebalance` with it, {n} assets (that solve alone)",
            statistics.median(latencies(stack, requests * 3)),
            partial(min, others),
        )


def backtest_rows(stack: Stack) -> Iterator[Row]:
    command = (
        "backtest",
        "--portfolios",
        DATA / "portfolios-10.txt",
        *TEST_PERIOD,
        "--cost-bps",
        0,
        "--lag-days",
        0,
        "--strategy",
    )
    classical = [f"{name}:risk=ewma" for name in ("equal-weight", "inverse-volatility", "min-variance", "equal-risk")]
    yield Row(
        "Backtest 4 classical strategies, 200 portfolios (CLI; classical.py)",
        median_seconds(lambda: stack.run(*command, *classical), 5),
        lambda: median_seconds(lambda: peer(BASELINES / "classical.py", SP500), 3),
    )
    yield Row("Backtest `nsrdmm`, 200 portfolios (CLI)", seconds(lambda: stack.run(*command, "nsrdmm")))


def serving_rows(stack: Stack) -> Iterator[Row]:
    stocks = complete_stocks()
    draw = random.Random(0)
    requests = [account_request(draw.sample(stocks, 10), "nsrdmm") for _ in range(10_000)]
    small = latencies(stack, requests[:1000])
    yield Row("`Rebalance`, `nsrdmm`, 10 assets", small[500], note=f"99th percentile {shown(small[990])}")
    yield Row("`Rebalance`, `nsrdmm`, 374 assets", latencies(stack, [account_request(stocks, "nsrdmm")] * 11)[5])
    # The callers share the server's cores, so they do as little as they can.
    send = stack.bare_channel.unary_unary("/ballast.v1.AllocationService/Rebalance")
    bodies = [request.SerializeToString() for request in requests[:4000]]
    with ThreadPoolExecutor(8) as pool:
        taken = seconds(lambda: list(pool.map(partial(send, metadata=Bearer(stack.token).metadata), bodies)))
    yield Row("4,000 of the small ones from 8 callers", taken, note=f"{4000 / taken:.0f} a second")
    yield Row(
        "`BatchRebalance` of 10,000",
        seconds(lambda: stack.allocation.BatchRebalance(BatchRebalanceRequest(requests=requests))),
    )
    command = ("rebalance", "--assets", ",".join(stocks[:10]), "--as-of", "2023-12-29", "--cash", 1e6)
    yield Row("`ballast rebalance`, 10 assets (CLI)", median_seconds(lambda: stack.run(*command), 21))
    yield Row("`ballast up` on the S&P store", restart(stack), note=peak(stack, "server"))


def training_rows(stack: Stack) -> Iterator[Row]:
    @cache
    def yardstick(script: str, *options: object) -> float:
        return float(peer(BASELINES / script, SP500, *options).split()[0]) / 1000

    def whole_job() -> float:
        return 10_000 * yardstick("nsrdmm_pytorch.py", "--time")

    until = ("--until", "2016-03-31", "--assets", ",".join(complete_stocks()))
    every_network = {
        "warm_up": 0,
        "policy_warm_up": 0,
        "model_stop": 1,
        "model_patience": 0,
    }  # as the yardstick times it
    for momentum, options in (("true", ()), ("false", ("--no-momentum",))):
        restart(stack)
        model = stack.train("nsrdmm-paper", *until, steps=1000, momentum=momentum, **every_network)
        theirs = partial(yardstick, "nsrdmm_pytorch.py", "--time", *options)
        yield Row(
            f"`nsrdmm-paper` step, momentum={momentum} (PyTorch)",
            model["seconds_per_step"],
            theirs,
            peak(stack, "trainer"),
        )
        if momentum == "true":
            taken = seconds(lambda: stack.train("nsrdmm", "--until", "2016-03-31", "--promote"))
            yield Row("Whole default `nsrdmm` job (10,000 such PyTorch steps)", taken, whole_job)
            taken = seconds(lambda: stack.train("nsrdmm-paper", "--until", "2016-03-31"))
            yield Row("Whole default `nsrdmm-paper` job, 10,000 steps", taken, note=peak(stack, "trainer"))
    for algorithm in ("ddpg", "sac"):
        model = stack.train(algorithm, *until, cost_bps=0)
        yield Row(
            f"`{algorithm}` step (Stable-Baselines3)",
            model["seconds_per_step"],
            partial(yardstick, "model_free_sb3.py", algorithm, "--steps", 2000),
        )


def other_rows(stack: Stack) -> Iterator[Row]:
    """The features that have no peer, each through the CLI."""
    stocks = complete_stocks()
    for algorithm in ("emv", "reinforce", "actor-critic", "dqn", "q-learning"):
        restart(stack)
        taken = seconds(partial(stack.train, algorithm, "--until", "2016-03-31", "--promote"))
        yield Row(f"Whole default `{algorithm}` job", taken, note=peak(stack, "trainer"))
    ids = {model["algorithm"]: model["model_id"] for model in stack.json("models", "list")["models"]}
    for algorithm in ("emv", "dqn"):
        strategy = f"{algorithm}:model={ids[algorithm]}"
        for count in (10, len(stocks)):
            yield Row(
                f"`Rebalance`, `{algorithm}`, {count} assets",
                latencies(stack, [account_request(stocks[:count], strategy)] * 11)[5],
            )
        command = ("backtest", "--portfolios", DATA / "portfolios-10.txt", *TEST_PERIOD, "--strategy", strategy)
        yield Row(f"Backtest `{algorithm}`, 200 portfolios (CLI)", seconds(partial(stack.run, *command)))
    for month in pd.period_range("2014-01", "2023-12", freq="M"):
        request = account_request(stocks[:100], "equal-risk", month.end_time.strftime("%F"))
        request.portfolio = "long"
        stack.allocation.Rebalance(request)
    hundred = ("--assets", ",".join(stocks[:100]))
    for work, arguments in {
        "`performance`, 100 assets over ten years": ("performance", "long"),
        "`status`": ("status",),
        "`benchmarks`, 100 assets": ("benchmarks", *hundred, "--as-of", "2023-12-29"),
        "`scenarios`, 100 assets, twelve months": ("scenarios", *hundred, "--as-of", "2023-12-29", "--months", 12),
        "`regimes`, twenty years of the market": ("regimes",),
        "`prices export`, the S&P store": ("prices", "export"),
    }.items():
        yield Row(f"{work} (CLI)", median_seconds(partial(stack.run, *arguments), 3))


def large_rows(binaries: Path) -> Iterator[Row]:
    with running(binaries=binaries) as stack:
        with (stack.home / "large.csv").open("w") as file:
            subprocess.run(
                [binaries / "ballast", "prices", "simulate", "--assets", "2000", "--years", "10"],
                stdout=file,
                check=True,
            )
        stack.run("prices", "import", stack.home / "large.csv")
        stack.run("prices", "accept", "--all")
        stack.train("nsrdmm", "--until", "2022-12-31", "--promote", steps=100)
        assets = [asset["asset"] for asset in stack.json("prices", "list")["assets"]]
        sectors = {asset: str(i % 11) for i, asset in enumerate(assets)}
        for strategy in ("min-variance", "nsrdmm", "equal-risk", "hrp", "max-sharpe", "min-cvar"):
            restart(stack)
            taken = latencies(stack, [account_request(assets, strategy, sectors=sectors)])[0]
            yield Row(f"`Rebalance`, `{strategy}`, that mandate, 2,000 assets", taken, note=peak(stack, "server"))


def rows(parts: tuple[str, ...], binaries: Path) -> Iterator[Row]:
    if "import" in parts:
        yield from import_rows(binaries)
    with stack_with(SP500, binaries=binaries) as stack:
        if "training" in parts:
            yield from training_rows(stack)
        else:
            stack.train("nsrdmm", "--until", "2016-03-31", "--promote", steps=100)
        wait_until(lambda: stack.sql("SELECT 1 FROM regimes"))  # the server's own work after a promotion
        for name, measure in (
            ("mandate", mandate_rows),
            ("backtest", backtest_rows),
            ("serving", serving_rows),
            ("other", other_rows),
        ):
            if name in parts:
                yield from measure(stack)
    if "large" in parts:
        yield from large_rows(binaries)


def main(*parts: str) -> None:
    table("Speed", ["work (peer)", "Ballast", "peer", "ratio", ""], map(cells, rows(parts or PARTS, BIN)))
