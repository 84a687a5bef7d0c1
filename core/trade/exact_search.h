#pragma once

#include <optional>

#include "core/trade/candidate.h"

// Searches that try everything, and so suit only a few assets.
namespace ballast::trade {

/// The trades of least tracking error among all that keep the limits and the one-lot rule. Nothing if there are none,
/// or too many to list.
[[nodiscard]] std::optional<Vector> round_by_enumeration(Candidate candidate);

/// Some trades that keep the limits, however far from the target, by branch and bound under a limit on its nodes.
/// Nothing if it finds none, or the assets are too many.
[[nodiscard]] std::optional<Vector> round_by_integer_program(const TradeGrid& grid);

}  // namespace ballast::trade
