"""The speed benchmark's work by the last release and by this build, each row by one straight after the other."""

import statistics
from collections.abc import Iterator

from bench.common import release_binaries, table
from bench.speed import PARTS, Row, rows, shown
from harness import BIN

SLOWEST_ALLOWED = 1.1


def in_turn(release: Iterator[Row], current: Iterator[Row]) -> Iterator[tuple[Row, Row]]:
    """Pairs the rows. The builds take turns to go first, so that neither always finds the caches warm."""
    while old := next(release, None):
        yield old, next(current)
        if new := next(current, None):
            yield next(release), new
    next(current, None)  # lets it stop its programs


def main(*parts: str) -> None:
    ratios = []

    def cells(old: Row, new: Row) -> list[str]:
        ratios.append(new.seconds / old.seconds)
        verdict = "slower" if ratios[-1] > SLOWEST_ALLOWED else ""
        return [new.work, shown(old.seconds), shown(new.seconds), f"{ratios[-1]:.2f}", verdict]

    pairs = in_turn(rows(parts or PARTS, release_binaries()), rows(parts or PARTS, BIN))
    table("Time against the release", ["work", "release", "this build", "ratio", ""], (cells(*pair) for pair in pairs))
    slower = sum(ratio > SLOWEST_ALLOWED for ratio in ratios)
    print(
        f"\nThe ratios' geometric mean is {statistics.geometric_mean(ratios):.2f}; "
        f"{slower} of {len(ratios)} are over {SLOWEST_ALLOWED}."
    )
