"""The gate on sound, scrambled and diverged models; gate.cpp does the work. Exits non-zero if a promise is broken.

gate[:PART[:STEPS]], where PART is `test`, `design`, which reads no price after 2016-03, or `quick`, a part of that with
short runs. Every check's finding is left in build/gate.tsv.
"""

import io
import itertools
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pandas as pd

from bench.common import DATA, ROOT, table
from harness import BIN

END_DATES = {
    "test": {
        "sp500": 2 * ("2017-12-31", "2019-06-30", "2020-12-31", "2022-06-30", "2023-12-31"),
        "funds-60": ("2017-12-31", "2019-06-30", "2020-12-31", "2022-06-30", "2023-12-31"),
        "etf-multi-asset": ("2018-06-30", "2019-12-31", "2021-06-30", "2022-12-31", "2023-12-31"),
    },
    "design": {
        "sp500": (*(f"{year}-12-31" for year in range(2007, 2016)), "2016-03-31"),
        "funds-60": ("2008-12-31", "2010-12-31", "2012-12-31", "2014-06-30", "2016-03-31"),
        "etf-multi-asset": ("2009-12-31", "2011-12-31", "2013-12-31", "2014-12-31", "2016-03-31"),
    },
    "quick": {
        "sp500": ("2012-12-31", "2016-03-31"),
        "funds-60": ("2014-06-30",),
        "etf-multi-asset": ("2013-12-31",),
    },
}
COLUMNS = ("until", "seed", "kind", "check", "passed", "finding")
MODEL = ["market", "until", "seed", "kind"]
# These checks look at the checkpoint and the run, and the rest at the held-out months.
OF_THE_RUN = ("training", "checkpoint", "validation score", "convergence")


def judge(market: str, cases: str, steps: str) -> pd.DataFrame:
    command = [str(BIN / "gate"), str(DATA / f"{market}.csv.gz"), steps]
    output = subprocess.run(command, input=cases, stdout=subprocess.PIPE, text=True, check=True).stdout
    return pd.read_csv(io.StringIO(output), sep="\t", names=COLUMNS).assign(market=market)


def main(part: str = "test", steps: str = "") -> None:
    steps = steps or ("300" if part == "quick" else "default")
    seeds = itertools.count()
    cases = {market: "".join(f"{end} {next(seeds)}\n" for end in ends) for market, ends in END_DATES[part].items()}
    with ThreadPoolExecutor(2) as pool:
        checks = pd.concat(pool.map(lambda market: judge(market, cases[market], steps), cases))
    checks.to_csv(ROOT / "build/gate.tsv", sep="\t", index=False)

    passed = checks.groupby(MODEL).passed.all()
    held_out = checks[~checks.check.isin(OF_THE_RUN)].groupby(MODEL).passed.all()
    models = pd.DataFrame(
        {"passed": passed, "held_out": held_out.reindex(passed.index, fill_value=False)}
    ).reset_index()
    sound, spoiled = models[models.kind == "sound"], models[models.kind != "sound"]
    groups = [(f"sound, {market}", some) for market, some in sound.groupby("market")]
    groups += [(str(kind), some) for kind, some in spoiled.groupby("kind")]
    groups += [("all sound", sound), ("all spoiled", spoiled)]
    table(
        f"The gate, with none serving (steps: {steps})",
        ("models", "judged", "passed", "would pass on the held-out months alone"),
        [(name, len(some), some.passed.sum(), some.held_out.sum()) for name, some in groups],
    )
    wrong = checks.merge(spoiled.loc[spoiled.passed, MODEL])
    wrong = wrong[wrong.check.str.match("likelihood|convergence")]
    wrong = pd.concat([checks[(checks.kind == "sound") & ~checks.passed], wrong])
    shown = [*MODEL, "check", "finding"]
    table("Sound models that failed, and spoiled ones that passed", shown, wrong[shown].itertuples(index=False))
    if sound.passed.mean() < 0.9 or spoiled.passed.mean() > 0.02:
        sys.exit(1)
