#include "core/forecast/cache.h"

#include <utility>

namespace ballast::forecast {

ForecastCache::ForecastCache(market::MarketView view, int max_age_days) : view_(std::move(view)) {
  view_.require_usable(max_age_days);
}

const Forecast& ForecastCache::forecast(const std::shared_ptr<const Forecaster>& forecaster) {
  const auto found = forecasts_.find(forecaster);
  if (found != forecasts_.end()) return found->second;
  return forecasts_.emplace(forecaster, forecaster->forecast(view_)).first->second;
}

}  // namespace ballast::forecast
