"""The mandate problem by Ballast's own solver and by the libraries that could have replaced it."""

import json
from pathlib import Path
from typing import Any

from bench.common import DATA, ROOT, peer, table
from harness import BIN


def measure(binaries: Path, *options: str) -> list[Any]:
    return [
        json.loads(line)
        for line in peer(ROOT / "bench/peers/solvers.py", DATA, binaries / "time_solver", *options).splitlines()
        if line.startswith("{")
    ]


def main() -> None:
    rows = (
        [
            row["assets"],
            row["solver"],
            1000 * row["seconds"],
            *(f"{row[key]:.0e}" for key in ("gap", "above_clarabel", "breach")),
        ]
        for row in measure(BIN, "libraries")
    )
    table(
        "The mandate problem",
        ["assets", "solver", "median ms", "objective's error", "most above CVXPY with Clarabel", "worst breach"],
        rows,
    )
