"""The matrix kernel of core/base against Eigen, OpenBLAS and MKL; time_product.cpp does the timing."""

import os
import subprocess

from bench.common import ROOT, table
from harness import BIN

LIBRARIES = {
    "Eigen, portable": BIN / "libeigen_portable.so",
    "Eigen, native": BIN / "libeigen_native.so",
    "OpenBLAS": ROOT / ".env/peers/lib/libopenblas.so.0",
    "MKL": ROOT / ".env/build/lib/libmkl_rt.so",
}


def row(line: str) -> list[str]:
    use, shape, *times = line.split("\t")
    ours, *theirs = map(float, times)
    return [use, shape, f"{ours:.4g}", *(f"{taken / ours:.2f}" for taken in theirs)]


def main() -> None:
    # OPENBLAS_CORETYPE and its like would override the libraries' own choice of kernels.
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("OPENBLAS_", "MKL_"))}
    command = [BIN / "time_product", *LIBRARIES.values()]
    lines = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()
    table(
        "The kernel's time on one thread, and each library's as a multiple of it",
        ["use", "rows by columns by depth", "kernel, µs", *LIBRARIES],
        map(row, lines),
    )
