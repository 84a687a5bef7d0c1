#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/strategy/beliefs.h"
#include "core/strategy/goal_request.h"
#include "core/strategy/universe.h"
#include "core/trade/orders.h"

namespace ballast::strategy {

/// The RebalanceRequest message documents each field.
struct RebalanceRequest {
  std::vector<std::string> assets;
  Date as_of;
  std::string strategy;
  std::string fallback;
  mandate::Mandate mandate;
  std::optional<trade::Account> account;
  std::map<std::string, double> held_weights;
  NamedBeliefs beliefs;
  bool in_sample = false;
  int max_age_days = market::kDefaultMaxAgeDays;
  std::optional<GoalRequest> goal;
};

/// A decision with its orders and its explanation. Vectors follow `assets`, which is sorted.
struct RebalanceResult {
  Strategy strategy;  ///< The one that decided.
  std::string fallback_reason;
  std::vector<std::string> assets;
  std::vector<Date> price_dates;
  Vector before;
  Vector weights;
  Vector risk_contributions;
  std::optional<Vector> expected_returns;  ///< Annual, as are the volatilities.
  std::optional<double> expected_return;
  double volatility_before = 0;
  double volatility = 0;
  double volatility_after = 0;
  std::optional<double> tracking_error;
  double traded = 0;
  double cost = 0;  ///< As a share of the account.
  std::vector<std::string> binding;
  std::optional<forecast::Regime> regime;
  std::optional<GoalReport> goal;
  std::optional<trade::PricedAccount> account;
  std::optional<trade::Execution> execution;
  bool in_sample = false;
  std::vector<std::string> notes;
};

/// Answers one request by any number of strategies, which share its view of the market and its forecasts.
/// It refers to the request and the history, which must outlive it, and is for one thread at a time.
class Rebalancer {
 public:
  /// Throws if the request is wrong whatever the strategy. It reads neither the request's strategy nor its fallback.
  Rebalancer(const RebalanceRequest& request, const market::PriceHistory& history, ModelLookup lookup);

  /// Decides by `strategy_text`, and works out the orders.
  [[nodiscard]] RebalanceResult by(const std::string& strategy_text);

 private:
  const RebalanceRequest& request_;
  const market::PriceHistory& history_;
  ModelLookup lookup_;
  std::vector<market::SeriesPtr> assets_;
  Beliefs beliefs_;
  forecast::ForecastCache market_;
};

/// Answers by the request's strategy or, if that is refused, by its fallback. A pure function of its arguments.
[[nodiscard]] RebalanceResult rebalance(const RebalanceRequest& request, const market::PriceHistory& history,
                                        const ModelLookup& lookup);

}  // namespace ballast::strategy
