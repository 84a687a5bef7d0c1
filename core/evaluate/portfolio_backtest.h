#pragma once

#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "core/evaluate/backtest_path.h"
#include "core/evaluate/backtest_universe.h"
#include "core/evaluate/likelihood.h"
#include "core/strategy/strategy.h"

namespace ballast::evaluate {

/// One portfolio's backtest under every strategy, which share its views and forecasts.
class PortfolioBacktest {
 public:
  /// It refers to the plan, and to a path for each strategy. With several `threads` it makes forecasts ahead of time.
  PortfolioBacktest(const BacktestPlan& plan, std::size_t portfolio, const std::vector<BacktestPath*>& paths,
                    int threads);

  /// The months must come in order.
  void run_month(Index month, const std::vector<strategy::Strategy>& strategies);

  /// Frees the views and forecasts, which are by far the most memory that it holds.
  void release_views();

 private:
  /// Trades that have been decided and not yet made.
  struct Pending {
    Vector target;
    Vector decided_from;
    Vector growth;  ///< Of each asset since the decision.
    double wealth;  ///< At the decision.
    std::size_t due;
    bool opens;
  };

  /// What is kept for one strategy.
  struct Follower {
    PathWalker walker;
    std::optional<mandate::CompiledMandate> compiled;
    std::optional<Pending> pending;
    std::optional<forecast::Regime> regime;
  };

  /// One decision's forecasts, and how well each described the month that followed.
  struct Outlook {
    forecast::ForecastCache forecasts;
    std::map<const forecast::Forecast*, ForecastFit> fits;
  };

  void choose_universe();
  void count_changes(const Universe& next);
  void look_ahead(const std::vector<strategy::Strategy>& strategies);
  [[nodiscard]] const ForecastFit& fit(Outlook& outlook, const strategy::Strategy& strategy) const;
  [[nodiscard]] strategy::Beliefs beliefs(Index month) const;
  [[nodiscard]] std::optional<strategy::Goal> goal(const Follower& follower, const strategy::Strategy& strategy,
                                                   Index month) const;
  void decide_all(Index month, const std::vector<strategy::Strategy>& strategies);
  [[nodiscard]] Vector decide(Follower& follower, const strategy::Strategy& strategy, Index month,
                              const strategy::Beliefs& known);
  void trade_if_due(Follower& follower, std::size_t day) const;
  void record_month_start(Follower& follower, Index month) const;

  const BacktestPlan& plan_;
  std::size_t portfolio_;
  const std::vector<market::SeriesPtr>& assets_;
  int threads_;
  std::vector<Follower> followers_;
  std::size_t decision_ = 0;  // The next one.
  Universe universe_;
  Index target_row_ = -1;
  std::optional<market::MarketView> view_;
  std::deque<Outlook> outlooks_;  // From the next decision's on.
};

}  // namespace ballast::evaluate
