#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/strategy/strategy.h"

namespace ballast::strategy {

struct NamedView {
  std::map<std::string, double> portfolio;
  double annual_return = 0;
  double confidence = 0.5;
};

/// The caller's own estimates, by asset name and for a year. They may cover more assets than a request uses.
struct NamedBeliefs {
  std::vector<std::string> covariance_assets;
  std::vector<double> covariance;  ///< Row by row, in the order of `covariance_assets`.
  std::map<std::string, double> expected_returns;
  std::vector<NamedView> views;
  double cash_rate = 0;
};

/// Matches the beliefs to the sorted `assets`. Throws InvalidInput, naming the asset, if one is not covered or the
/// covariance is not symmetric and positive semi-definite. Nothing is repaired beyond rounding error.
[[nodiscard]] Beliefs match_beliefs(const NamedBeliefs& named, const std::vector<std::string>& assets);

}  // namespace ballast::strategy
