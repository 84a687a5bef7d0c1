#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ballast/v1/rebalance.pb.h"
#include "client/cli/command_line.h"

namespace ballast::cli {

/// The options of `rebalance` that give the caller's own estimates, and the reading of their files.
class BeliefOptions {
 public:
  /// They point into this object.
  [[nodiscard]] std::vector<Option> options();

  void read_into(v1::Beliefs& beliefs) const;

 private:
  void read_factor_model(v1::FactorModel& model) const;

  std::string covariance_, exposures_, factor_covariance_, specific_risk_, expected_returns_, views_;
  std::optional<double> cash_rate_;
  bool risk_in_percent_ = false;
};

}  // namespace ballast::cli
