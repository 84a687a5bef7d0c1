#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/market/history.h"
#include "core/strategy/strategy.h"

namespace ballast::strategy {

/// The regime at each month end, from the prices known then. Each month uses those of `assets` that are usable then;
/// without any named, up to 200 of the stored daily ones. Those are converted to `currency` if they can be, and
/// without it are each read in their own.
[[nodiscard]] std::vector<std::pair<Date, forecast::Regime>> regime_history(
    const ModelHandle& model, const market::PriceHistory& history, const std::vector<std::string>& assets,
    const std::string& currency, std::optional<Date> from, std::optional<Date> to, int threads);

}  // namespace ballast::strategy
