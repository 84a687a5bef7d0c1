#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/strategy/given_risk.h"
#include "core/strategy/strategy.h"

namespace ballast::strategy {

struct NamedView {
  std::map<std::string, double> portfolio;
  double annual_return = 0;
  double confidence = 0.5;
};

/// The caller's own estimates, by asset name and for a year. They may cover more assets than a request uses.
struct NamedBeliefs {
  NamedCovariance covariance;
  std::map<std::string, double> expected_returns;
  std::vector<NamedView> views;
  double cash_rate = 0;
  NamedFactorModel factor_model;

  [[nodiscard]] bool has_risk() const { return !covariance.empty() || !factor_model.empty(); }
};

/// Matches the beliefs to the sorted `assets`. Throws InvalidInput, naming the asset, if one is not covered.
[[nodiscard]] Beliefs match_beliefs(const NamedBeliefs& named, const std::vector<std::string>& assets);

}  // namespace ballast::strategy
