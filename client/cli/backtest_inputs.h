#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ballast/v1/backtest.pb.h"
#include "client/cli/command_line.h"

namespace ballast::cli {

/// The options of `backtest` that say what is tested, against what, how often and in what account.
class BacktestInputs {
 public:
  /// They point into this object.
  [[nodiscard]] std::vector<Option> options();

  /// Whether a target, a signal or a benchmark is given, whose assets can stand for the portfolio.
  [[nodiscard]] bool names_assets() const { return !(target_.empty() && signal_.empty() && benchmark_.empty()); }

  void read_into(v1::StartBacktestRequest& request) const;

 private:
  void read_tables(v1::StartBacktestRequest& request) const;
  void read_schedule(v1::StartBacktestRequest& request) const;
  void read_account(v1::StartBacktestRequest& request) const;

  std::string target_, signal_, benchmark_, dates_, every_, lots_;
  std::optional<double> value_, min_trade_;
  bool fractional_ = false;
};

}  // namespace ballast::cli
