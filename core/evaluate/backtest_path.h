#pragma once

#include <string>
#include <vector>

#include "core/base/errors.h"
#include "core/base/statistics.h"
#include "core/evaluate/backtest_plan.h"
#include "core/evaluate/simulator.h"
#include "core/forecast/forecaster.h"

namespace ballast::evaluate {

/// A decision that could not be made.
struct FailedMonth {
  Date date;
  std::string reason;
  std::string message;
  ErrorFields fields;
};

/// One strategy on one portfolio, or the benchmark. Vectors have an entry for each month.
struct BacktestPath {
  Vector returns;  ///< Net of costs.
  Vector traded;   ///< Without the opening purchase.
  Vector costs;
  Vector invested;           ///< The mean net weight.
  Vector drawdowns;          ///< The deepest of each month.
  Vector period_growth;      ///< For each of the plan's periods.
  double daily_squares = 0;  ///< The sum of the squared daily returns.
  /// Its steps are the plan's days. It is net of costs, which it bears at each month's end.
  WealthIndex daily_wealth;
  double forecast_variance = 0;  ///< These three are sums over the decisions.
  double effective_assets = 0;
  int decisions = 0;
  double log_likelihood = 0;              ///< Of the daily returns under the risk forecast,
  double asset_days = 0;                  ///< and how many returns that is.
  RowMatrix weights;                      ///< At each month's start, if they were asked for: a column for each asset.
  std::vector<forecast::Regime> regimes;  ///< Of the first portfolio only.
  std::vector<FailedMonth> failures;
  bool failed = false;  ///< The first decision failed, so there is no path.
  bool in_sample = false;
  bool used_signal = false;
  int late_listings = 0;
  int delistings = 0;
  int halts = 0;
  double left_by_delistings = 1;  ///< The share of its wealth that it would keep if each had lost kDelistingLoss.
};

/// About what Shumway (1997) found for stocks that are delisted for poor performance.
inline constexpr double kDelistingLoss = 0.3;

/// Moves one portfolio through a backtest's days, and records its path. It refers to both arguments.
class PathWalker {
 public:
  PathWalker(const BacktestPlan& plan, Index assets, BacktestPath& path);

  [[nodiscard]] BacktestPath& path() const { return *path_; }
  [[nodiscard]] Vector weights() const { return simulator_.weights(); }
  /// As a multiple of the first.
  [[nodiscard]] double wealth() const { return opening_wealth_ * simulator_.period_growth(); }

  /// Takes up the weights at no cost.
  void open(const Vector& weights) { simulator_.open(weights); }
  void trade_to(const Vector& weights, const mandate::CostModel& costs, Simulator::Payer payer);

  /// Moves on a day, in which the assets grow by these factors. Throws Refused, naming it, if the portfolio is ruined.
  void advance(const Eigen::Ref<const Eigen::RowVectorXd>& growth, const std::string& name);

 private:
  const BacktestPlan* plan_;
  BacktestPath* path_;
  Simulator simulator_;
  std::size_t day_ = 0;
  Index month_ = 0;
  double opening_wealth_ = 1;  // Of the month.
};

/// What the plan's daily growth is in one month, for some assets: a row for each day after the month's first.
[[nodiscard]] RowMatrix growth_in_month(const BacktestPlan& plan, const ListedAssets& assets, Index month);

/// The benchmark as an index: it takes the weights then in force at each month end, at once and at no cost.
[[nodiscard]] BacktestPath benchmark_path(const BacktestPlan& plan);

}  // namespace ballast::evaluate
