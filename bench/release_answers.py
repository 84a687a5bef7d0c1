"""Holds this build's answers on real prices to the last release's, on a copy of its database and so on its models."""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

import grpc
import pandas as pd
from google.protobuf.descriptor_pb2 import FileDescriptorSet
from google.protobuf.empty_pb2 import Empty
from google.protobuf.unknown_fields import UnknownFieldSet

from ballast.v1.allocation_service_pb2 import (
    GetBenchmarkAllocationsRequest,
    GetRegimeHistoryRequest,
    SimulateScenariosRequest,
)
from ballast.v1.backtest_pb2 import Portfolio, StartBacktestRequest
from ballast.v1.job_service_pb2 import WatchJobRequest
from ballast.v1.mandate_pb2 import Mandate
from ballast.v1.performance_pb2 import GetPerformanceRequest
from ballast.v1.rebalance_pb2 import Account, RebalanceRequest
from bench.common import DATA, ROOT, release_binaries
from bench.differences import Differences
from bench.random_requests import (
    CLASSICAL,
    ESTIMATORS,
    LEARNED,
    STRATEGIES,
    random_mandate,
    random_request,
    random_weights,
)
from harness import Stack, running

REQUESTS = 500
TOLERANCE = 1e-9
LEARNED_TOLERANCE = 1e-5  # networks compute in single precision
# Each market's file, and a suffix that keeps its assets apart from those of the same name in another.
MARKETS = {
    "stocks": ("sp500.csv.gz", ""),
    "funds": ("funds-60.csv.gz", ""),
    "India": ("india.csv.gz", ""),
    "point-in-time": ("sp500-point-in-time.csv.gz", ".PIT"),
    "industries": ("industries-monthly.csv.gz", ".IND"),
}

Markets = dict[str, pd.DataFrame]


def tolerance_of(strategy: str) -> float:
    return LEARNED_TOLERANCE if strategy.split(":")[0] in LEARNED or "=nsrdmm" in strategy else TOLERANCE


def reason_of(error: grpc.RpcError) -> str:
    """Reads google.rpc.Status.details[0].value as an ErrorInfo, whose first field is the reason."""
    contents = dict(error.trailing_metadata())["grpc-status-details-bin"]
    for number in (3, 2, 1):
        contents = next(one.data for one in UnknownFieldSet(Empty.FromString(contents)) if one.field_number == number)
    return f"{error.code().name} {contents.decode()}"


def known_fields(stack: Stack) -> set[str]:
    """The full names of the fields in a server's API, so that those added since are not compared."""
    file = stack.home / "api.binpb"
    options = ["-plaintext", "-H", f"authorization: Bearer {stack.token}", "-protoset-out", str(file)]
    command = [str(ROOT / ".env/tools/bin/grpcurl"), *options, stack.facts["server"], "describe"]
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return {
        f"{proto.package}.{message.name}.{field.name}"
        for proto in FileDescriptorSet.FromString(file.read_bytes()).file
        for message in proto.message_type
        for field in message.field
    }


@dataclass
class Builds:
    release: Stack
    current: Stack
    differences: Differences

    def ask(self, call: Callable[[Stack], Any]) -> list[Any]:
        """Each build's reply, or the reason for its refusal."""

        def outcome(stack: Stack) -> Any:
            try:
                return call(stack)
            except grpc.RpcError as error:
                return reason_of(error)

        with ThreadPoolExecutor(2) as pool:
            return list(pool.map(outcome, (self.release, self.current)))

    def compare(self, method: str, case: str, request: Any, tolerance: float, may_refuse: bool = False) -> None:
        old, new = self.ask(lambda stack: getattr(stack.allocation, method)(request))
        if isinstance(old, str) and not may_refuse:
            sys.exit(f"The release refused {case}: {old}")
        self.differences.compare(method, case, old, new, tolerance)


def load_prices(stack: Stack) -> Markets:
    """Jumps are accepted. Flat stretches stay quarantined, so that some decisions are refused for them."""
    markets = {}
    for name, (file, suffix) in MARKETS.items():
        markets[name] = pd.read_csv(DATA / file, index_col=0).add_suffix(suffix)
        if suffix:
            markets[name].to_csv(stack.home / file, compression={"method": "gzip", "compresslevel": 0})
        stack.run("prices", "import", (stack.home if suffix else DATA) / file)
    stack.run("prices", "import", "--indicator", DATA / "tbill-3m.csv.gz")
    for alert in stack.json("prices", "alerts")["alerts"]:
        if alert["kind"] == "jump":
            stack.run("prices", "accept", alert["asset"], alert["date"])
    return markets


def train_models(stack: Stack, markets: Markets) -> None:
    assets = ",".join(markets["stocks"].dropna(axis=1).columns[:40])
    for algorithm in LEARNED:
        model = stack.train(algorithm, "--until", "2016-03-31", "--assets", assets, steps=100, keep="last")
        stack.run("models", "promote", model["model_id"], "--force")


def compare_requests(builds: Builds, markets: Markets) -> None:
    daily = [markets[name] for name in ("stocks", "stocks", "funds", "India")]
    for seed in range(REQUESTS):
        request = random_request(seed, daily, markets["industries"])
        case = f"request {seed}, {request.strategy}, {len(request.assets)} assets"
        builds.compare("Rebalance", case, request, tolerance_of(request.strategy), may_refuse=True)
    for seed, risk in enumerate((*ESTIMATORS, "nsrdmm")):
        draw = Random(seed)
        assets = draw.sample(list(markets["stocks"].dropna(axis=1)), 15)
        mandate = random_mandate(draw, assets, invested=False)
        request = GetBenchmarkAllocationsRequest(assets=assets, as_of="2021-06-30", mandate=mandate, risk=risk)
        builds.compare("GetBenchmarkAllocations", f"benchmarks, {risk}", request, tolerance_of(f":risk={risk}"))
    regimes = GetRegimeHistoryRequest(assets=assets, from_date="2019-01-01")
    builds.compare("GetRegimeHistory", "regimes", regimes, LEARNED_TOLERANCE)
    scenarios = SimulateScenariosRequest(weights=random_weights(draw, assets), as_of="2021-06-30", horizon_months=3)
    builds.compare("SimulateScenarios", "scenarios", scenarios, LEARNED_TOLERANCE)


def backtests(markets: Markets) -> Iterator[tuple[str, StartBacktestRequest]]:
    def backtest(market: str, size: int, first: str, last: str, **fields: Any) -> StartBacktestRequest:
        draw = Random(f"{market} {size}")
        portfolios = [Portfolio(assets=draw.sample(list(markets[market]), size)) for _ in range(3)]
        fields = {"strategies": STRATEGIES if size == 10 else [*CLASSICAL, "nsrdmm", "dqn", "emv"]} | fields
        return StartBacktestRequest(portfolios=portfolios, from_date=first, to_date=last, detail=True, **fields)

    limits = Mandate(max_weight=0.2, min_cash=0.03, max_traded=0.3, cost_bps=15, no_trade_band=0.004)
    shorts = Mandate(min_weight=-0.1, max_gross=1.4, min_net=0.3, max_volatility=0.12, cost_bps=5)
    estimators = [f"min-variance:risk={risk}" for risk in (*ESTIMATORS, "nsrdmm")]
    yield "stocks", backtest("stocks", 10, "2016-04-01", "2023-12-31")
    yield "stocks, limits", backtest("stocks", 10, "2019-01-01", "2022-06-15", mandate=limits, cash_series="TBILL3M")
    yield "stocks, shorts", backtest("stocks", 25, "2019-06-01", "2021-06-30", mandate=shorts, lag_days=3)
    yield (
        "stocks, free",
        backtest("stocks", 50, "2018-01-01", "2021-12-31", strategies=estimators, cost_bps=0, lag_days=0),
    )
    yield "funds", backtest("funds", 15, "2005-01-01", "2011-12-31", in_sample=True, cash_series="TBILL3M", cost_bps=5)
    yield "India", backtest("India", 10, "2018-01-01", "2022-12-31", cost_bps=30, lag_days=2)
    yield "point-in-time", backtest("point-in-time", 20, "2013-06-01", "2018-02-28", in_sample=True)
    yield "industries", backtest("industries", 12, "2005-01-01", "2020-12-31", strategies=CLASSICAL, mandate=limits)
    drawn = {"random_count": 5, "random_size": 8, "seed": 3, "from_date": "2017-01-01", "to_date": "2019-12-31"}
    yield "drawn assets", StartBacktestRequest(strategies=["hrp", "max-sharpe"], **drawn)


def compare_backtest(builds: Builds, name: str, request: StartBacktestRequest) -> None:
    def finish(stack: Stack) -> Any:
        *_, job = stack.jobs.WatchJob(WatchJobRequest(job_id=stack.jobs.StartBacktest(request).job_id))
        return job.failure.reason or job.backtest

    old, new = builds.ask(finish)
    if isinstance(old, str):
        sys.exit(f"The release refused the backtest on {name}: {old}")
    if not isinstance(new, str):
        for first, second in zip(old.results, new.results, strict=True):
            case = f"backtest on {name}, {first.strategy}"
            builds.differences.counts["backtest portfolios"] += len(first.portfolios)
            builds.differences.counts["backtest portfolios that fail in the release"] += first.failed_portfolios
            builds.differences.compare("backtest score", case, first, second, tolerance_of(first.strategy))
        old.ClearField("results")
        new.ClearField("results")
    builds.differences.compare("backtest", f"backtest on {name}", old, new, TOLERANCE)


def compare_backtests(builds: Builds, markets: Markets) -> None:
    for name, request in backtests(markets):
        compare_backtest(builds, name, request)


def record_portfolio(stack: Stack, name: str, prices: pd.DataFrame, strategy: str, with_account: bool) -> None:
    """Thirty decisions on irregular dates. The assets change half-way, and the last ten decisions count as live."""
    draw = Random(name)
    dates = sorted(draw.sample(list(prices.loc["2014-01-01":].index), 30))
    for number, as_of in enumerate(dates):
        quoted = sorted(prices.loc[:as_of].tail(30).dropna(axis=1))
        request = RebalanceRequest(
            assets=quoted[:8] if number < 15 else quoted[4:14],
            as_of=as_of,
            strategy=strategy,
            portfolio=name,
            mandate=Mandate(cost_bps=draw.choice((0, 10, 25)), min_cash=draw.choice((0, 0.05))),
            account=Account(cash=1e6) if with_account else None,
            in_sample=True,
        )
        stack.allocation.Rebalance(request)
    stack.sql(
        "UPDATE allocations SET simulated = false FROM decisions "
        "WHERE decisions.position = allocations.position AND portfolio = %s AND as_of >= %s",
        name,
        dates[20],
    )


def compare_tracks(builds: Builds, markets: Markets) -> None:
    for stack in (builds.release, builds.current):
        stack.run("prices", "accept", "--all")
    strategies = ("hrp", "min-variance:shorts=true", "nsrdmm", "equal-risk", "inverse-volatility")
    for number, ((name, prices), strategy) in enumerate(zip(markets.items(), strategies, strict=True)):
        for stack in (builds.release, builds.current):
            record_portfolio(stack, name, prices, strategy, with_account=number % 2 == 0)
        request = GetPerformanceRequest(portfolio=name)
        builds.compare("GetPerformance", f"track on {name}, {strategy}", request, tolerance_of(strategy))


def main(*parts: str) -> None:
    comparisons = {"requests": compare_requests, "backtests": compare_backtests, "tracks": compare_tracks}
    with running(binaries=release_binaries()) as release, running("--database-only") as current:
        markets = load_prices(release)
        train_models(release, markets)
        with tempfile.NamedTemporaryFile() as backup:
            release.back_up(Path(backup.name))
            current.restore(Path(backup.name))
        current.up()
        builds = Builds(release, current, Differences(known_fields(release)))
        for part in parts or comparisons:
            print(f"Comparing the {part} ...", file=sys.stderr)
            comparisons[part](builds, markets)
    builds.differences.show()
    if builds.differences.misses:
        sys.exit(f"{len(builds.differences.misses)} answers differ from the release's.")
    print("\nEvery answer is the release's, within its tolerance.")
