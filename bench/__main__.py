"""./run bench [NAME...]"""

import importlib
import sys

QUICK = ("speed", "solvers", "rounding", "risk", "product", "scale", "signal", "release-answers")
LONG = ("continuous-time", "gate", "learners", "thesis", "design", "nsrdmm", "steering", "release-speed")


def main() -> None:
    names = sys.argv[1:] or ["speed"]
    for name in names:
        if name.split(":")[0] not in QUICK + LONG:
            sys.exit(f"There is no benchmark {name}; choose from {', '.join(QUICK + LONG)}.")
    for name in names:
        module, *parts = name.replace("-", "_").split(":")
        importlib.import_module(f"bench.{module}").main(*parts)


main()
