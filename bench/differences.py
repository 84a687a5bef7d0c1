"""Compares two builds' replies, field by field."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Set
from dataclasses import dataclass
from typing import Any

from google.protobuf.message import Message

from bench.common import table

# Text for people, which may be reworded, and what differs between any two runs.
IGNORED = {"message", "notes", "summary", "finding", "job_id"}
# These are counted and shown, and are no miss. Rounding to board lots is not continuous in the weights, nor is whether
# a limit binds, so the last bit of a weight can change either.
DISCONTINUOUS = {"orders", "binding_limits"}
# What must differ if the orders do.
AFTER_ORDERS = {
    "weight_after",
    "shares_after",
    "cash_after",
    "expected_cost",
    "expected_cost_bps",
    "traded",
    "forecast_volatility_after",
}


def field_pairs(old: Any, new: Any, path: str, known: Set[str], skipped: Set[str]) -> Iterator[tuple[str, Any, Any]]:
    """The two values of each scalar, with its path. Only the fields whose full names are `known` are visited."""
    if not isinstance(old, Message):
        yield path, old, new
        return
    for field in old.DESCRIPTOR.fields:
        if field.full_name not in known or field.name in skipped:
            continue
        here, first, second = f"{path}.{field.name}", getattr(old, field.name), getattr(new, field.name)
        if field.has_presence and not (old.HasField(field.name) and new.HasField(field.name)):
            yield f"{here} is set", old.HasField(field.name), new.HasField(field.name)
        elif field.name == "fallback_reason":  # a message for people, so only its presence counts
            yield f"{here} is set", bool(first), bool(second)
        elif not field.is_repeated:
            yield from field_pairs(first, second, here, known, skipped)
        elif len(first) != len(second):
            yield f"{here} count", len(first), len(second)
        else:
            for one, other in zip(first, second, strict=True):
                yield from field_pairs(one, other, here, known, skipped)


def distance(old: float, new: float, scale: float) -> float:
    """The difference as a share of the value, or of `scale` where the value is smaller."""
    if old == new or (math.isnan(old) and math.isnan(new)):
        return 0
    return abs(old - new) / max(scale, abs(old)) if math.isfinite(old - new) else math.inf


@dataclass(order=True)
class Largest:
    distance: float = -1
    case: str = ""


class Differences:
    """Collects what differs over many pairs of replies."""

    def __init__(self, known: Set[str]) -> None:
        self.known = known
        self.largest: dict[tuple[str, float], Largest] = defaultdict(Largest)
        self.counts: Counter[str] = Counter()
        self.misses: dict[str, str] = {}
        self.remarks: list[str] = []

    def compare(self, kind: str, case: str, old: Any, new: Any, tolerance: float) -> None:
        """Each of `old` and `new` is a reply, or the code and reason of a refusal."""
        if isinstance(old, str) or isinstance(new, str):
            first, second = (one if isinstance(one, str) else "answered" for one in (old, new))
            self.counts[f"{kind}: {first}"] += 1
            if first != second:
                self.misses[case] = f"{first} became {second}"
            return
        self.counts[f"{kind}: answered"] += 1
        skipped = IGNORED | DISCONTINUOUS
        value = 1.0
        if old.DESCRIPTOR.name == "RebalanceResponse":
            value = max(1, old.account_value)
            self.compare_binding_limits(case, old, new)
            if self.same_orders(case, old, new, tolerance):
                skipped -= {"orders"}
            else:
                skipped |= AFTER_ORDERS
        for path, first, second in field_pairs(old, new, kind, self.known, skipped):
            if isinstance(first, float):
                # An error of the tolerance in a weight moves money and fractional shares by that share of the account.
                in_money = path.endswith(("cash_after", "expected_cost", "shares", "shares_after"))
                scale = value if in_money else 1e4 if path.endswith("expected_cost_bps") else 1
                apart = distance(first, second, scale)
                self.largest[path, tolerance] = max(self.largest[path, tolerance], Largest(apart, case))
                if apart <= tolerance:
                    continue
            elif first == second:
                continue
            self.misses.setdefault(case, f"{path}: {first!r} became {second!r}")

    def compare_binding_limits(self, case: str, old: Any, new: Any) -> None:
        first, second = set(old.binding_limits), set(new.binding_limits)
        self.counts["differing binding limits"] += first != second
        if first != second:
            self.remarks.append(
                f"{case}: binding limits lost {sorted(first - second)}, gained {sorted(second - first)}"
            )

    def same_orders(self, case: str, old: Any, new: Any, tolerance: float) -> bool:
        first, second = ({order.asset: order.shares for order in reply.orders} for reply in (old, new))
        prices = {order.asset: order.price for order in (*old.orders, *new.orders)}
        changes = [
            f"{asset} {first.get(asset, 0):.12g} became {second.get(asset, 0):.12g}"
            for asset, price in prices.items()
            if (asset in first) != (asset in second)
            or abs(first[asset] - second[asset]) * price > tolerance * old.account_value
        ]
        self.counts["differing orders"] += bool(changes)
        if changes:
            self.remarks.append(f"{case}: {len(changes)} orders differ: {', '.join(changes[:4])}")
        return not changes

    def show(self) -> None:
        table("Compared", ["what", "count"], sorted(self.counts.items()))
        worst = sorted(self.largest.items(), key=lambda item: -item[1].distance / item[0][1])[:15]
        table(
            "The largest differences, for their tolerance",
            ["figure", "difference", "tolerance", "case"],
            ([path, f"{one.distance:.1e}", f"{tolerance:.0e}", one.case] for (path, tolerance), one in worst),
        )
        for line in (*self.remarks, *(f"MISS {case}: {text}" for case, text in self.misses.items())):
            print(f"- {line}")
