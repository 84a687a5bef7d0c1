#include "core/forecast/cache.h"

namespace ballast::forecast {

const Forecast& ForecastCache::forecast(const std::shared_ptr<const Forecaster>& forecaster) {
  const auto found = forecasts_.find(forecaster);
  if (found != forecasts_.end()) return found->second;
  return forecasts_.emplace(forecaster, forecaster->forecast(view_)).first->second;
}

}  // namespace ballast::forecast
