#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/allocate/orders.h"
#include "core/strategy/beliefs.h"
#include "core/strategy/decide.h"

namespace ballast::strategy {

/// The Goal message documents each field.
struct GoalRequest {
  std::optional<Date> start;
  std::optional<int> months;
  std::optional<double> annual_return;
  std::optional<double> start_wealth;
  std::optional<double> wealth;
};

struct GoalReport {
  Goal goal;
  double start_wealth;
  GoalOutlook outlook;
};

/// The RebalanceRequest message documents each field.
struct Request {
  std::vector<std::string> assets;
  Date as_of;
  std::string strategy;
  std::string fallback;
  allocate::Mandate mandate;
  std::optional<allocate::Account> account;
  std::map<std::string, double> held_weights;
  NamedBeliefs beliefs;
  bool in_sample = false;
  int max_age_days = market::kDefaultMaxAgeDays;
  std::optional<GoalRequest> goal;
};

/// A decision with its orders and its explanation. Vectors follow `assets`, which is sorted.
struct Rebalanced {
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
  std::optional<allocate::Book> book;
  std::optional<allocate::Execution> execution;
  bool in_sample = false;
  std::vector<std::string> notes;
};

/// Checks the request, decides, and works out the orders. A pure function of its arguments.
[[nodiscard]] Rebalanced rebalance(const Request& request, const market::PriceHistory& history,
                                   const ModelLookup& lookup);

/// Throws unless the mandate is valid and every asset that it names is stored or among `also_known`.
void check_mandate(const allocate::Mandate& mandate, const market::PriceHistory& history,
                   const std::vector<std::string>& also_known = {});

/// A note that names the price-only assets, if there are any.
[[nodiscard]] std::optional<std::string> price_only_note(const std::vector<market::SeriesPtr>& assets);

}  // namespace ballast::strategy
