"""What the benchmarks share: the outside data, the peers, and tables."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from harness import BIN, Stack, running

ROOT = Path(__file__).resolve().parent.parent
DATA = Path(os.environ.get("BALLAST_TEST_DATA", ROOT.parent / "shared/data")).resolve()
BASELINES = DATA.parent / "baselines"
SP500 = DATA / "sp500.csv.gz"
FUNDS = DATA / "funds-60.csv.gz"
TEST_PERIOD = ("--from", "2016-04-01", "--to", "2023-12-31")

if not SP500.exists():
    sys.exit("The benchmarks need the real data; set BALLAST_TEST_DATA to its folder (see docs/benchmarks.md).")


def release_binaries() -> Path:
    """The programs to compare this build with. Unless the caller names others, ./run builds the last release's."""
    return Path(os.environ["BALLAST_RELEASE_BIN"]).resolve()


def accept_jumps(stack: Stack) -> None:
    for alert in stack.json("prices", "alerts")["alerts"]:
        if alert["kind"] == "jump":
            stack.run("prices", "accept", alert["asset"], alert["date"])


@contextmanager
def stack_with(*files: Path, binaries: Path = BIN) -> Iterator[Stack]:
    """A stack that holds these prices, with their jumps accepted, as the peers take them."""
    with running(binaries=binaries) as stack:
        stack.run("prices", "import", *files)
        accept_jumps(stack)
        yield stack


def peer(script: Path, *arguments: object) -> str:
    """Runs a script among the peers' packages, with the baselines importable, and returns what it prints."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS_")}
    environment |= {"PYTHONPATH": str(BASELINES), "PYTHONDONTWRITEBYTECODE": "1", "PYTHONWARNINGS": "ignore"}
    command = [str(ROOT / ".env/peers/bin/python"), str(script), *map(str, arguments)]
    return subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=True).stdout


def complete_stocks() -> list[str]:
    """The 374 stocks that are quoted throughout the thesis's period."""
    import pandas as pd

    return list(pd.read_csv(SP500, index_col=0).loc["2004-02-02":].dropna(axis=1).columns)


def indian_prices() -> Any:
    """The file has false returns before 2006-10, in NESTLEIND in 2010, and in TATASTEEL in 2022-06."""
    import pandas as pd

    prices = pd.read_csv(DATA / "india.csv.gz", index_col=0, parse_dates=True)
    return prices.loc["2006-10":"2022-05"].drop(columns="NESTLEIND.NS")


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median_seconds(work: Callable[[], object], repeats: int) -> float:
    return statistics.median(seconds(work) for _ in range(repeats))


def mean_of(results: Iterable[Any], key: str) -> float:
    return statistics.fmean(result[key] for result in results)


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints Markdown, a row at a time as each is ready."""
    print(f"\n{title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(f'{cell:.3f}' if isinstance(cell, float) else str(cell) for cell in row)} |", flush=True)
