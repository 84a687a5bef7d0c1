#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/market/history.h"
#include "core/strategy/strategy.h"

namespace ballast::strategy {

struct RegimeRequest {
  std::vector<std::string> assets;
  /// What is read if no assets are named: up to 200 of these each month. They are converted to `currency` if they can
  /// be, and without it are each read in their own.
  std::vector<market::SeriesPtr> market;
  std::string currency;
  std::optional<Date> from;
  std::optional<Date> to;
};

/// The regime at each month end, from the prices known then and the assets that are usable then.
[[nodiscard]] std::vector<std::pair<Date, forecast::Regime>> regime_history(const ModelHandle& model,
                                                                            const market::PriceHistory& history,
                                                                            const RegimeRequest& request, int threads);

}  // namespace ballast::strategy
