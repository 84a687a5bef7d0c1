#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/random.h"
#include "core/strategy/rebalance.h"
#include "core/trade/order_check.h"

// Random accounts, and yardsticks for their orders that share no code with the rounding.
namespace ballast::test {

/// A request with one or two of: floors and caps, groups, shorts, neutrality, frozen assets, and caps on trading and
/// risk.
struct RoundingCase {
  strategy::RebalanceRequest request;
  double room;  ///< The narrowest range of weight that its limits leave.
};

inline void add_random_limit(Random& random, const std::vector<std::string>& assets, RoundingCase& drawn) {
  const auto n = static_cast<double>(assets.size());
  mandate::Mandate& mandate = drawn.request.mandate;
  const auto leave = [&](double room) { drawn.room = std::min(drawn.room, room); };
  switch (random.below(assets.size() <= 500 ? 8 : 6)) {
    case 0:
      if (mandate.min_weight) break;
      mandate.min_weight = random.uniform(0.2, 0.6) / n;
      mandate.max_weight = std::min(1.0, random.uniform(1.5, 3) / n);
      leave(*mandate.max_weight - *mandate.min_weight);
      break;
    case 1:
      for (std::size_t g = mandate.groups.size(); g < 4; ++g) {
        mandate::Group& group = mandate.groups.emplace_back(std::to_string(g));
        for (std::size_t i = g; i < assets.size(); i += 4) group.assets.push_back(assets[i]);
        if (group.assets.empty()) group.assets.push_back(assets.front());
        const double half_width = random.uniform(0.02, 0.08);
        group.min_weight = static_cast<double>(group.assets.size()) / n - half_width;
        group.max_weight = std::min(1.0, *group.min_weight + 2 * half_width);
        leave(2 * half_width);
      }
      break;
    case 2:
      mandate.min_weight = -std::min(1.0, 2 / n);
      mandate.max_gross = random.uniform(1.1, 1.6);
      leave(*mandate.max_gross - 1);
      break;
    case 3:
      if (!mandate.groups.empty() || mandate.max_tracking_error) break;
      mandate = {.min_weight = -std::min(1.0, 3 / n),
                 .max_weight = std::min(1.0, 3 / n),
                 .min_net = -0.02,
                 .max_net = 0.02,
                 .max_gross = 2,
                 .cost_bps = mandate.cost_bps};
      drawn.request.strategy = "mean-variance:returns=historical";
      leave(0.04);
      break;
    case 4:
      mandate.frozen = random.sample(assets, 1 + assets.size() / 10);
      break;
    case 5:
      mandate.max_traded = random.uniform(0.1, 0.5);
      leave(*mandate.max_traded);
      break;
    case 6:
      mandate.max_tracking_error = random.uniform(0.005, 0.03);
      for (const std::string& asset : assets) mandate.benchmark[asset] = 1 / n;
      leave(*mandate.max_tracking_error);
      break;
    default:
      mandate.max_volatility = random.uniform(0.1, 0.16);
      mandate.min_net = mandate.min_net.value_or(0.3);
  }
}

/// `assets` are sorted and stored. The account is worth about `value`, in cash or near equal weights.
inline RoundingCase random_rounding_case(Random& random, const market::PriceHistory& history,
                                         const std::vector<std::string>& assets, Date as_of, double value, double lot) {
  const auto n = static_cast<double>(assets.size());
  const std::array strategies = {"target",        "equal-weight", "min-variance", "inverse-volatility",
                                 "mean-variance", "hrp"};
  RoundingCase drawn{{.assets = assets, .as_of = as_of, .strategy = strategies[random.below(n > 500 ? 3 : 6)]}, 3 / n};
  strategy::RebalanceRequest& request = drawn.request;
  if (random.uniform() < 0.7) request.mandate.cost_bps = 10;
  for (int count = 1 + random.below(2); count > 0; --count) add_random_limit(random, assets, drawn);
  trade::Account& account = request.account.emplace();
  account.lot_shares = lot;
  account.cash = value;
  const bool invested = random.uniform() < 0.6 || !request.mandate.frozen.empty();
  double total = 0;
  for (const std::string& asset : assets) {
    const double price = account.quotes[asset] = history.get(asset)->last_row(as_of).value().adjusted;
    if (request.strategy == "target") total += request.target.weights[asset] = std::exp(0.7 * random.normal());
    if (!invested) continue;
    account.holdings.push_back({asset, lot * std::floor(random.uniform(0.65, 1.3) * value / n / price / lot)});
    account.cash -= account.holdings.back().shares * price;
    if (account.holdings.back().shares == 0) std::erase(request.mandate.frozen, asset);
  }
  for (auto& entry : request.target.weights) entry.second /= total;
  account.cash = std::max(account.cash, 0.0);
  return drawn;
}

/// Judges other orders for the same decision. Its request has whole lots, no minimum trade and no cash buffer.
class OrdersJudge {
 public:
  OrdersJudge(const strategy::RebalanceRequest& request, const strategy::RebalanceResult& result,
              const market::PriceHistory& history)
      : request_(request),
        result_(result),
        risk_(result.strategy.forecaster->forecast({history.assets(result.assets), request.as_of}).risk),
        prices_(Vector::NullaryExpr(result.weights.size(),
                                    [&](Index i) { return request.account->quotes.at(result.assets[i]); })),
        lot_(request.account.value().lot_shares),
        rate_(request.mandate.cost_bps.value_or(0) / 1e4),
        value_(result.account.value().value) {
    for (int round = 0; round < 20; ++round)
      value_after_costs_ = 1 - rate_ * (value_after_costs_ * result.weights - result.before).lpNorm<1>();
    // In lots. What the target leaves alone is exact, though V is only known to a fraction of a lot.
    exact_ = ((value_after_costs_ * result.weights - result.before) * value_).cwiseQuotient(prices_) / lot_;
    for (double& lots : exact_) lots = std::abs(lots - std::round(lots)) < 0.011 && std::round(lots) == 0 ? 0 : lots;
    for (Index i = 0; i < exact_.size(); ++i)
      exact_[i] = result.weights[i] == 0 ? -result.shares_before[i] / lot_ : exact_[i];
  }

  [[nodiscard]] const forecast::RiskModel& risk() const { return risk_; }
  [[nodiscard]] double value_after_costs() const { return value_after_costs_; }
  [[nodiscard]] Vector lot_weights() const { return prices_ * lot_ / (value_ * value_after_costs_); }
  /// The target's trades, in lots.
  [[nodiscard]] const Vector& exact() const { return exact_; }

  [[nodiscard]] double tracking_error(const Vector& lots) const {
    const Vector traded = lots.cwiseProduct(prices_) * lot_ / value_;
    return risk_.annual_volatility((result_.before + traded) / (1 - rate_ * traded.lpNorm<1>()) - result_.weights);
  }

  [[nodiscard]] bool keeps_limits(const Vector& lots) const {
    std::vector<trade::Holding> orders;
    for (Index i = 0; i < lots.size(); ++i) {
      if (lots[i] != 0) orders.push_back({result_.assets[i], lots[i] * lot_});
    }
    return trade::breaches(
               {request_.account.value(), request_.mandate, result_.strategy.default_limits, result_.assets, {}, risk_},
               orders)
        .empty();
  }

  /// Rounds down, and then up in order of the remainders while the cash that the target invests lasts.
  [[nodiscard]] Vector largest_remainder() const {
    Vector lots = exact_.array().floor();
    const auto outlay = [&](Index i, double count) { return (count + rate_ * std::abs(count)) * lot_ * prices_[i]; };
    double cash = 0;
    for (Index i = 0; i < lots.size(); ++i) cash += outlay(i, exact_[i]) - outlay(i, lots[i]);
    std::vector<Index> order(lots.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](Index i) { return std::floor(exact_[i]) - exact_[i]; });
    for (const Index i : order) {
      const double price = outlay(i, lots[i] + 1) - outlay(i, lots[i]);
      if (lots[i] == exact_[i] || price > cash) continue;
      cash -= price;
      ++lots[i];
    }
    return lots;
  }

  /// The least tracking error of any orders that keep the limits, with each trade rounded down or up; infinite if none
  /// do.
  [[nodiscard]] double best_within_one_lot() const {
    double best = kInfinity;
    for (unsigned ups = 0; ups < 1U << exact_.size(); ++ups) {
      const Vector lots = Vector::NullaryExpr(
          exact_.size(), [&](Index i) { return (ups >> i & 1U) != 0 ? std::ceil(exact_[i]) : std::floor(exact_[i]); });
      if (const double error = tracking_error(lots); error < best && keeps_limits(lots)) best = error;
    }
    return best;
  }

 private:
  const strategy::RebalanceRequest& request_;
  const strategy::RebalanceResult& result_;
  forecast::RiskModel risk_;
  Vector prices_;
  double lot_;
  double rate_;
  double value_;
  double value_after_costs_ = 1;
  Vector exact_;
};

}  // namespace ballast::test
