#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/errors.h"
#include "core/forecast/precedents.h"
#include "core/forecast/risk_split.h"
#include "core/strategy/attribution.h"
#include "core/strategy/request.h"
#include "core/trade/orders.h"

namespace ballast::strategy {

/// The Explanation message documents each field.
struct Explanation {
  WeightChanges changes;
  std::optional<Vector> learning_effect;
  std::optional<double> volatility_without_learning;
  std::optional<forecast::Precedents> precedents;
  std::vector<std::string> summary;
};

/// A decision with its orders and its explanation. Vectors follow `assets`, which is sorted. Returns and volatilities
/// are annual. Unless a name says otherwise, a figure is that of `after`.
struct RebalanceResult {
  Strategy strategy;                    ///< The one that decided.
  std::optional<Error> fallback_cause;  ///< Why the request's own strategy did not.
  bool learning_turned_off = false;     ///< The default strategy could use no model.
  market::Currencies currencies;
  std::vector<std::string> assets;
  std::vector<Date> price_dates;
  Vector before;
  Vector ideal;
  Vector weights;        ///< The target.
  Vector after;          ///< Once the orders are filled and paid for; the target if there is no account.
  Vector shares_before;  ///< Zero, like the next, if there is no account.
  Vector shares_after;
  /// False if the prices are too few for a forecast. The figures of risk are then zero or unset.
  bool has_risk = true;
  Vector risk_contributions;
  std::optional<Vector> expected_returns;
  std::optional<double> expected_return;
  double volatility_before = 0;
  double volatility = 0;  ///< Of the target.
  double volatility_after = 0;
  std::optional<double> tracking_error;  ///< Of the target, to the benchmark.
  std::optional<double> tracking_error_after;
  std::optional<double> tracking_error_to_target;
  forecast::RiskSplit risk_split;
  forecast::RiskSplit tracking_error_split;  ///< If there is a benchmark.
  double traded = 0;
  double cost = 0;  ///< As a share of the account.
  std::vector<std::string> binding;
  std::vector<std::string> own_estimates;  ///< As in the RebalanceResponse message.
  std::optional<forecast::Regime> regime;
  std::optional<GoalReport> goal;
  /// An asset that is not held and may not be has no price here.
  std::optional<trade::PricedAccount> account;
  std::optional<trade::Execution> execution;
  bool in_sample = false;
  std::vector<std::string> notes;
  std::optional<Explanation> explanation;
  bool large_trade = false;  ///< The first note then says why.
};

/// Fills in the figures and notes of a result whose strategy, assets, weights before, account and orders are set.
/// `problem` has the weights before as its holdings.
void add_figures(const RebalanceRequest& request, const Beliefs& beliefs, const Decision& decision,
                 const mandate::Problem& problem, RebalanceResult& result);

/// Widens the result to the sorted `assets`, which include its own, with none held of the others.
void widen(const std::vector<market::SeriesPtr>& assets, Date as_of, RebalanceResult& result);

}  // namespace ballast::strategy
