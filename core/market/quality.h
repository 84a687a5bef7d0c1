#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "core/market/series.h"

// The checks that find likely errors in an asset's prices, and the quarantine that keeps them out of decisions.
namespace ballast::market {

/// How long a jump or a flat stretch quarantines its asset: four years, which is the default forecaster's look-back.
inline constexpr Days kQuarantinePeriod{4 * 365 + 1};

/// Gives the median log return of the stored assets on a date, or zero if too few were quoted to tell.
using MarketMove = std::function<double(Date)>;

/// The spikes, jumps and flat stretches in an asset's rows, in date order. quality.cpp gives the rules.
/// Whether a day is quarantined depends on no price after that day.
[[nodiscard]] std::vector<Alert> find_alerts(std::span<const Row> rows, Frequency frequency, const MarketMove& market);

/// The spikes and jumps in an exchange rate's rows, in date order.
[[nodiscard]] std::vector<Alert> find_rate_alerts(std::span<const Row> rows, Frequency frequency);

/// The alert that quarantines the series on `as_of`, or null if there is none.
[[nodiscard]] const Alert* quarantining_alert(const Series& series, Date as_of);

/// Throws Refused, with the fields `asset`, `date` and `kind`, if the series is quarantined on `as_of`.
void require_not_quarantined(const Series& series, Date as_of);

[[nodiscard]] const char* to_string(AlertKind kind);

/// What is wrong, in a few words.
[[nodiscard]] std::string describe(const Alert& alert);

}  // namespace ballast::market
