#include "core/forecast/estimators.h"

#include <cmath>

#include "core/base/errors.h"
#include "core/forecast/alignment.h"
#include "core/forecast/cross_validation.h"
#include "core/forecast/factor_model.h"
#include "core/forecast/quiet_directions.h"
#include "core/forecast/textbook.h"
#include "core/forecast/two_speed.h"

namespace ballast::forecast {
namespace {

using market::MarketView;

FactorRisk monthly_factors(const MarketView& view, const AlignedReturns& aligned) {
  FactorRisk risk =
      estimate_factor_risk(aligned.values, forecast_variances(view, aligned), memory_for(view.frequency()));
  risk.scale(Vector::Constant(view.size(), std::sqrt(periods_per_month(view.frequency()))));
  return risk;
}

class StatisticalForecaster final : public Forecaster {
 public:
  using Estimate = RiskModel (*)(const MarketView&);
  explicit StatisticalForecaster(Estimate estimate) : estimate_(estimate) {}

  [[nodiscard]] Forecast forecast(const MarketView& view) const override { return {.risk = estimate_(view)}; }

 private:
  Estimate estimate_;
};

std::pair<std::string, std::shared_ptr<const Forecaster>> named(const char* name,
                                                                StatisticalForecaster::Estimate estimate) {
  return {name, std::make_shared<StatisticalForecaster>(estimate)};
}

const std::vector<std::pair<std::string, std::shared_ptr<const Forecaster>>>& table() {
  using enum ShrinkageTarget;
  static const std::vector rows = {
      named("auto", [](const MarketView& view) { return default_risk(view, slowly_aligned(view)); }),
      named("factor", [](const MarketView& view) { return RiskModel(monthly_factors(view, slowly_aligned(view))); }),
      named("two-speed", [](const MarketView& view) { return RiskModel(two_speed_covariance(view)); }),
      named("ewma", [](const MarketView& view) { return RiskModel(ewma_covariance(view)); }),
      named("sample", [](const MarketView& view) { return RiskModel(sample_covariance(view)); }),
      named("ledoit-wolf",
            [](const MarketView& view) { return RiskModel(shrunk_covariance(view, constant_correlation)); }),
      named("ledoit-wolf-identity",
            [](const MarketView& view) { return RiskModel(shrunk_covariance(view, identity)); }),
  };
  return rows;
}

}  // namespace

AlignedReturns slowly_aligned(const MarketView& view) {
  return aligned_returns(view, kWindow, memory_for(view.frequency()).slow);
}

RiskModel default_risk(const MarketView& view, const AlignedReturns& aligned) {
  const double share = large_universe_share(view.size());
  if (share == 1) return RiskModel(monthly_factors(view, aligned));
  const Vector variances = forecast_variances(view, aligned);
  const Matrix usual = cross_validated_covariance(aligned.values, variances, memory_for(view.frequency()));
  Matrix covariance = with_variances(usual, (1 - share) * periods_per_month(view.frequency()) * variances);
  if (share > 0) covariance += share * monthly_factors(view, aligned).dense();
  return RiskModel(with_quiet_directions(std::move(covariance), usual));
}

const std::vector<std::string>& estimator_names() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all;
    for (const auto& row : table()) all.push_back(row.first);
    return all;
  }();
  return names;
}

std::shared_ptr<const Forecaster> estimator(const std::string& name) {
  for (const auto& row : table()) {
    if (row.first == name) return row.second;
  }
  throw InternalError("UNKNOWN_ESTIMATOR", "there is no estimator called {}", name);
}

}  // namespace ballast::forecast
