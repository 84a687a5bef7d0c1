// What every row of the table of strategies must do.

#include <algorithm>

#include "core/base/names.h"
#include "core/base/random.h"
#include "tests/core/strategy/feasibility.h"
#include "tests/support/models.h"

namespace ballast::test {
namespace {

using mandate::Mandate;
using strategy::RebalanceRequest;
using strategy::RebalanceResult;

class Contract : public ::testing::TestWithParam<std::string> {};

Mandate random_mandate(const std::vector<std::string>& assets, Random& random) {
  const auto n = static_cast<double>(assets.size());
  const auto some = [&] { return random.sample(assets, 1 + random.below(assets.size() / 2 + 1)); };
  const auto maybe = [&](double chance, double value) {
    return random.uniform() < chance ? std::optional(value) : std::nullopt;
  };
  Mandate mandate{.min_weight = maybe(0.3, random.uniform(-0.2, 0.5 / n)),
                  .max_weight = maybe(0.5, std::min(1.0, random.uniform(0.95, 3) / n)),
                  .min_cash = maybe(0.3, random.uniform(0, 0.1)),
                  .min_net = maybe(0.15, random.uniform(0.3, 0.8)),
                  .max_gross = maybe(0.2, random.uniform(1, 1.5)),
                  .max_traded = maybe(0.4, random.uniform(0, 1.2)),
                  .max_volatility = maybe(0.15, random.uniform(0.12, 0.3)),
                  .cost_bps = maybe(0.6, random.uniform(0, 50)),
                  .no_trade_band = maybe(0.2, random.uniform(0, 0.04))};
  for (int g = random.below(3); g > 0; --g) {
    mandate.groups.push_back(
        {std::to_string(g), some(), {}, maybe(0.5, random.uniform(0, 0.3)), maybe(0.7, random.uniform(0.3, 0.9))});
  }
  if (random.uniform() < 0.2) mandate.assets.push_back({assets.front(), 0.0, random.uniform(0, 0.3), 80.0});
  for (auto* list : {&mandate.do_not_buy, &mandate.do_not_sell, &mandate.frozen}) {
    if (random.uniform() < 0.12) *list = random.sample(assets, 1);
  }
  mandate.max_tracking_error = maybe(0.12, random.uniform(0.01, 0.1));
  for (const std::string& asset : assets) {
    if (mandate.max_tracking_error) mandate.benchmark[asset] = 1 / n;
  }
  return mandate;
}

RebalanceRequest random_request(const std::string& name, int seed) {
  Random random(seed);
  RebalanceRequest request{.assets = random.sample(first_names(12), has_fixed_size(name) ? 5 : 1 + random.below(12)),
                           .as_of = day("2022-01-31") + Days(random.below(690)),
                           .strategy = name};
  give_target(request);
  request.mandate = random_mandate(request.assets, random);
  if (name == "emv" && seed % 2 == 0 && !request.mandate.min_net) request.mandate.min_net = 0.5;
  const double wealth = std::pow(10, random.uniform(3.5, 8));
  trade::Account& account = request.account.emplace();
  account.cash = wealth * random.uniform(0.001, 0.3);
  account.lot_shares = std::array{0.0, 0.0, 1.0, 1.0, 10.0}[random.below(5)];
  account.deposit = random.uniform() < 0.3 ? wealth * random.uniform(-0.2, 0.5) : 0;
  account.min_trade_value = random.uniform() < 0.2 ? wealth * 0.002 : 0;
  account.cash_buffer = random.uniform() < 0.2 ? wealth * 0.01 : 0;
  for (const std::string& asset : request.assets) {
    account.quotes[asset] = random.uniform(2, 300);
    const double shares =
        random.uniform(0, 2) * wealth / static_cast<double>(request.assets.size()) / account.quotes[asset];
    if (random.uniform() < 0.85) account.holdings.push_back({asset, seed % 2 == 0 ? std::round(shares) : shares});
  }
  confirm_quotes(account);
  return request;
}

/// The account before and after the orders, worked out from the request and the orders alone.
struct Ledger {
  Ledger(const RebalanceRequest& request, const std::vector<trade::Order>& orders) : account(request.account.value()) {
    cash = before = account.cash + account.deposit;
    for (const trade::Holding& holding : account.holdings)
      before += values[holding.asset] = holding.shares * account.quotes.at(holding.asset);
    invested = (before - cash) / before;
    for (const trade::Order& order : orders) {
      const bool dear = !request.mandate.assets.empty() && request.mandate.assets[0].asset == order.asset;
      const double value = trades[order.asset] = order.shares * account.quotes.at(order.asset);
      values[order.asset] += value;
      traded += std::abs(value) / before;
      cash -= value + std::abs(value) * (dear ? 80 : request.mandate.cost_bps.value_or(0)) / 1e4;
    }
    after = cash;
    for (const auto& entry : values) after += entry.second;
  }

  double weight(const std::vector<std::string>& assets) {
    double total = 0;
    for (const std::string& asset : assets) total += values[asset] / after;
    return total;
  }

  trade::Account account;
  std::map<std::string, double> values;
  std::map<std::string, double> trades;
  double before, after, cash, invested, traded = 0;
};

constexpr double kTolerance = 2e-8;

void check_weights(const RebalanceRequest& request, Ledger& ledger) {
  const Mandate& mandate = request.mandate;
  double gross = 0;
  for (const std::string& asset : request.assets) {
    const bool own = !mandate.assets.empty() && mandate.assets[0].asset == asset;
    const double weight = ledger.weight({asset});
    EXPECT_GE(weight, (own ? 0 : mandate.min_weight.value_or(0)) - kTolerance) << asset;
    EXPECT_LE(weight, (own ? mandate.assets[0].max_weight : mandate.max_weight).value_or(9) + kTolerance) << asset;
    gross += std::abs(weight);
  }
  EXPECT_LE(gross, mandate.max_gross.value_or(99) + kTolerance);
  EXPECT_GE(ledger.weight(request.assets), mandate.min_net.value_or(-9) - kTolerance);
  for (const mandate::Group& group : mandate.groups) {
    EXPECT_GE(ledger.weight(group.assets), group.min_weight.value_or(-9) - kTolerance);
    EXPECT_LE(ledger.weight(group.assets), group.max_weight.value_or(9) + kTolerance);
  }
}

void check_orders(const RebalanceRequest& request, const trade::Execution& execution, Ledger& ledger) {
  const Mandate& mandate = request.mandate;
  EXPECT_GE(execution.cash, 0);
  EXPECT_NEAR(execution.cash, ledger.cash, 1e-9 * ledger.before);
  EXPECT_GE(ledger.cash,
            mandate.min_cash.value_or(0) * ledger.after + ledger.account.cash_buffer - kTolerance * ledger.before);
  const double cash_to_move =
      std::abs(1 - mandate.min_cash.value_or(0) - ledger.invested) + 1.1 * ledger.account.cash_buffer / ledger.before;
  EXPECT_LE(ledger.traded, mandate.max_traded.value_or(99) + cash_to_move + kTolerance);
  for (const std::string& asset : mandate.do_not_buy) EXPECT_LE(ledger.trades[asset], 0);
  for (const std::string& asset : mandate.do_not_sell) EXPECT_GE(ledger.trades[asset], 0);
  for (const std::string& asset : mandate.frozen) EXPECT_EQ(ledger.trades[asset], 0);
  EXPECT_TRUE(std::ranges::is_sorted(execution.orders, {}, [](const trade::Order& order) { return order.shares > 0; }));
  for (const trade::Order& order : execution.orders) {
    if (std::abs(ledger.values[order.asset]) < 1e-9 * ledger.before) continue;  // closing a position
    EXPECT_GE(std::abs(ledger.trades[order.asset]), ledger.account.min_trade_value * (1 - 1e-9));
    EXPECT_TRUE(ledger.account.lot_shares == 0 || std::fmod(order.shares, ledger.account.lot_shares) == 0)
        << order.shares;
  }
}

/// In the order of the assets' names.
Matrix covariance_for(const RebalanceRequest& request) {
  const strategy::Strategy made = strategy::make_strategy(request.strategy, small_models);
  const strategy::RequestUniverse universe = strategy::resolve_universe(request, small_market());
  const auto active = strategy::active_assets(universe, request, made.default_limits);
  const market::MarketView view(has_fixed_size(request.strategy) ? universe.assets : active, request.as_of);
  std::vector<Index> places;
  for (const std::string& asset : view.names())
    places.push_back(index_of(strategy::names_of(universe.assets), asset).value());
  // An asset that can play no part is left out of the forecast.
  Matrix covariance = Matrix::Zero(std::ssize(universe.assets), std::ssize(universe.assets));
  covariance(places, places) = made.forecaster->forecast(view).risk.dense();
  return covariance;
}

void check_risk(const RebalanceRequest& request, const RebalanceResult& result, Ledger& ledger) {
  const Matrix covariance = covariance_for(request);
  Vector weights = Vector::NullaryExpr(covariance.rows(), [&](Index i) { return ledger.weight({result.assets[i]}); });
  EXPECT_LE(std::sqrt(12 * weights.dot(covariance * weights)), request.mandate.max_volatility.value_or(9) + kTolerance);
  weights.array() -= 1 / static_cast<double>(weights.size());
  EXPECT_LE(std::sqrt(12 * weights.dot(covariance * weights)),
            request.mandate.max_tracking_error.value_or(9) + kTolerance);
}

/// The decision, or the refusal's reason.
std::variant<RebalanceResult, std::string> attempt(const RebalanceRequest& request) {
  try {
    return strategy::rebalance(request, small_market(), small_models);
  } catch (const Refused& refusal) {
    return refusal.reason();
  }
}

/// Fails unless the reason for which the request was refused can be shown to be true.
void prove_refusal(RebalanceRequest request, const std::string& reason) {
  SCOPED_TRACE(reason);
  const trade::Account& account = request.account.value();
  const double value = Ledger(request, {}).before;
  if (reason == "WITHDRAWAL_TOO_LARGE" || reason == "NOTHING_TO_INVEST") {
    EXPECT_LE(value, reason == "NOTHING_TO_INVEST" ? account.cash_buffer : 0);
    return;
  }
  std::ranges::sort(request.assets);
  const Matrix covariance = covariance_for(request);
  const bool may_hold_cash = request.strategy == "emv";
  Feasibility weights(request, {.may_hold_cash = may_hold_cash});
  if (reason == "INFEASIBLE") {
    EXPECT_FALSE(weights.find(covariance));
  } else if (reason == "TRADING_CAP") {
    EXPECT_FALSE(weights.is_linearly_feasible());
    EXPECT_TRUE(Feasibility(request, {.caps_trading = false, .may_hold_cash = may_hold_cash}).is_linearly_feasible());
  } else if (reason == "ROUNDING") {
    EXPECT_TRUE(weights.is_linearly_feasible());
    EXPECT_FALSE(Feasibility(request, {.in_lots = true, .may_hold_cash = may_hold_cash}).find(covariance));
  } else if (reason == "ACCOUNT_TOO_SMALL") {
    // Only lots that add up to a fifth of the account can misplace that much, and fractional shares then do better.
    double lots = 0;
    for (const auto& [asset, price] : account.quotes) lots += account.lot_shares * price / value;
    EXPECT_GT(lots, 0.2);
    request.account.value().lot_shares = 0;
    EXPECT_EQ(attempt(request).index(), 0U);
  } else if (reason == "NO_POSITIVE_RETURN") {
    const RebalanceRequest plain{.assets = request.assets,
                                 .as_of = request.as_of,
                                 .strategy = "mean-variance",
                                 .mandate = {.benchmark = request.mandate.benchmark}};
    const Vector returns = strategy::rebalance(plain, small_market(), no_models).expected_returns.value();
    EXPECT_LE(returns.dot(weights.find(covariance, returns).value()), 0);
  } else {
    ADD_FAILURE() << "nothing in the request gives cause for this refusal";
  }
}

TEST_P(Contract, EveryRandomCasePassesAnIndependentCheckOrItsRefusalIsProved) {
  for (int seed = 0; seed < cases(150) && !HasFailure(); ++seed) {
    SCOPED_TRACE(std::format("seed {}", seed));
    RebalanceRequest request = random_request(GetParam(), seed);
    const auto outcome = attempt(request);
    std::ranges::reverse(request.assets);
    std::ranges::reverse(request.account.value().holdings);
    const auto reversed = attempt(request);
    ASSERT_EQ(outcome.index(), reversed.index());
    const auto* result = std::get_if<RebalanceResult>(&outcome);
    if (result == nullptr) {
      prove_refusal(request, std::get<std::string>(outcome));
      continue;
    }
    EXPECT_EQ(result->execution.value().shares, std::get<RebalanceResult>(reversed).execution.value().shares);
    Ledger ledger(request, result->execution.value().orders);
    check_weights(request, ledger);
    check_orders(request, result->execution.value(), ledger);
    check_risk(request, *result, ledger);
  }
}

// A proof is worth nothing if it would also prove a wrong refusal.
TEST(Feasibility, FindsAPortfolioWhereverOneWasDecided) {
  int decided = 0;
  for (int seed = 0; seed < 60; ++seed) {
    RebalanceRequest request = random_request("min-variance", seed);
    if (attempt(request).index() != 0) continue;
    ++decided;
    std::ranges::sort(request.assets);
    for (const bool in_lots : {false, true})
      EXPECT_TRUE(Feasibility(request, {.in_lots = in_lots}).find(covariance_for(request)))
          << seed << (in_lots ? " in lots" : "");
  }
  EXPECT_GT(decided, 25);
}

TEST_P(Contract, ChangingEveryPriceAfterTheDateChangesNothing) {
  RebalanceRequest request{.assets = first_names(5), .as_of = day("2022-06-15"), .strategy = GetParam()};
  give_target(request);
  Random random(1);
  const auto changed = edited(
      small_market(), [&](market::Row& row) { row.adjusted *= row.date > request.as_of ? random.uniform(0.5, 2) : 1; });
  EXPECT_EQ(strategy::rebalance(request, small_market(), small_models).weights,
            strategy::rebalance(request, changed, small_models).weights);
}

INSTANTIATE_TEST_SUITE_P(Strategies, Contract, ::testing::ValuesIn(strategy::strategy_names()),
                         [](const auto& one) { return identifier(one.param); });

}  // namespace
}  // namespace ballast::test
