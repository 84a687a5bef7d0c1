"""Rounds 2,000 seeded accounts of real stocks; rounding.cpp does the work. Exits non-zero if a promise is broken."""

import io
import subprocess
import sys

import pandas as pd

from bench.common import DATA, SP500, table
from harness import BIN

# These refuse the target itself, so there is nothing to round.
NO_TARGET = ("INFEASIBLE", "TRADING_CAP")


def main(first: str = "0", end: str = "2000") -> None:
    command = [str(BIN / "rounding"), str(SP500), str(DATA / "us-3000.csv.gz"), first, end]
    cases = pd.read_csv(io.StringIO(subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout))
    table("Outcomes", ("outcome", "cases"), cases.outcome.value_counts().items())
    rounded = cases[~cases.outcome.isin(NO_TARGET)]
    answered = rounded[rounded.outcome == "ANSWERED"]
    too_far = answered.distance > answered.lots
    faults = {
        "refused, with every lot under a tenth of the room": rounded[
            (rounded.outcome != "ANSWERED") & (rounded.largest_lot < rounded.room / 10)
        ],
        "over a lot from the target, and no limit named": answered[
            (answered.furthest > 1.02) & (answered.names_limit == 0)
        ],
        "sum of distances over the sum of lots, and no limit named": answered[too_far & (answered.names_limit == 0)],
        "tracking error above largest-remainder rounding's": answered[
            answered.tracking_error > 1.001 * answered.plain_tracking_error + 1e-12
        ],
    }
    rows = [(name, len(found), " ".join(map(str, found.seed[:12]))) for name, found in faults.items()]
    table("Faults", ("kind", "cases", "seeds"), rows)

    forced = too_far & (answered.least_distance > answered.lots)
    print(
        f"\nIn {too_far.sum()} cases a named limit puts the sum of distances over the sum of lots. "
        f"In {forced.sum()} of them the floors alone show that no orders could do better."
    )
    compared = answered[answered.plain_tracking_error.between(1e-12, 1)]
    ratio = (compared.tracking_error / compared.plain_tracking_error).median()
    print(f"\nThe median tracking error is {ratio:.2f} times largest-remainder rounding's, on {len(compared)} cases.")
    timed = [
        (name, len(some), *(1000 * some.seconds.quantile([0.5, 0.99, 1])))
        for name, some in (("up to 200", rounded[rounded.assets <= 200]), ("more", rounded[rounded.assets > 200]))
    ]
    table("Milliseconds", ("assets", "cases", "median", "99th percentile", "most"), timed)
    if any(len(found) for found in faults.values()):
        sys.exit(1)
