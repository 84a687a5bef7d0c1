"""The continuous-time learners on problems with known answers; continuous_time.cpp does the work."""

import subprocess

from harness import BIN


def main() -> None:
    subprocess.run([BIN / "continuous_time"], check=True)
