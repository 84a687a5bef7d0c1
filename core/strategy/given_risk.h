#pragma once

#include <string>
#include <vector>

#include "core/forecast/risk_model.h"

// The caller's own estimate of risk, which is annual, and is taken as given.
namespace ballast::strategy {

struct NamedCovariance {
  std::vector<std::string> names;
  std::vector<double> values;  ///< Row by row.

  [[nodiscard]] bool empty() const { return names.empty() && values.empty(); }
};

struct AssetExposures {
  std::string asset;
  std::vector<double> exposures;  ///< In the order of the factors' names.
  double specific_risk = 0;       ///< A volatility.
};

struct NamedFactorModel {
  NamedCovariance factors;
  std::vector<AssetExposures> assets;

  [[nodiscard]] bool empty() const { return factors.empty() && assets.empty(); }
};

/// The monthly risk of `assets`. Both throw InvalidInput, naming the asset or factor, if one is not covered or the
/// covariance is not symmetric and positive semi-definite. Nothing is repaired beyond rounding error.
[[nodiscard]] forecast::RiskModel match_risk(const NamedCovariance& named, const std::vector<std::string>& assets);
[[nodiscard]] forecast::RiskModel match_risk(const NamedFactorModel& named, const std::vector<std::string>& assets);

}  // namespace ballast::strategy
