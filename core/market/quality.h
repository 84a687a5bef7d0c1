#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "core/market/series.h"

namespace ballast::market {

/// A held jump or flat stretch stops decisions on its asset for this long: the default forecaster's look-back.
inline constexpr Days kHoldDays{4 * 365 + 1};

/// The median log return of the other assets on a date; zero where too few were quoted to tell.
using MarketMove = std::function<double(Date)>;

/// The spikes, jumps and flat stretches in an asset's rows, in date order; docs/prices.md gives the rules.
/// Whether a day is held depends on nothing after it.
[[nodiscard]] std::vector<Alert> find_alerts(std::span<const Row> rows, Frequency frequency, const MarketMove& market);

/// The alert that stops a decision on `as_of` from using the series, or null.
[[nodiscard]] const Alert* holding_alert(const Series& series, Date as_of);

/// Throws Refused, naming the commands that settle it, if an alert holds the series on `as_of`.
void require_no_hold(const Series& series, Date as_of);

/// What is wrong, in a few words.
[[nodiscard]] std::string describe(const Alert& alert);

}  // namespace ballast::market
