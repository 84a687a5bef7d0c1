#pragma once

#include <map>
#include <memory>
#include <utility>

#include "core/forecast/forecaster.h"

namespace ballast::forecast {

/// One date's view of some assets, and the forecasts made from it so far. Strategies that decide from the same view
/// share one, so that each forecaster runs once. It is for one thread at a time.
class ForecastCache {
 public:
  explicit ForecastCache(market::MarketView view) : view_(std::move(view)) {}

  [[nodiscard]] const market::MarketView& view() const { return view_; }

  /// The result lives as long as the cache. The cache shares in owning the forecaster, so that no other can take its
  /// address.
  const Forecast& forecast(const std::shared_ptr<const Forecaster>& forecaster);

 private:
  market::MarketView view_;
  std::map<std::shared_ptr<const Forecaster>, Forecast> forecasts_;
};

}  // namespace ballast::forecast
