// What must always hold, for every strategy: each test changes a request in a way that should not matter. The assets'
// volatilities run from 0.2% to 80%, they are listed in three currencies and on six calendars, and the accounts run
// from a thousand to a billion.

#include <gmock/gmock.h>

#include "core/base/random.h"
#include "tests/support/models.h"

namespace ballast::test {
namespace {

using strategy::RebalanceRequest;
using strategy::RebalanceResult;

/// The currencies of the assets, in turn. The accounts are in dollars.
constexpr std::array kUnits = {"USD", "EUR", "USD", "GBp", "USD"};

/// A rate that wanders by 8% a year around `level`, and has holidays of its own.
market::Change wandering_rate(std::int64_t id, const std::string& pair, double level) {
  Random random(id);
  market::Change change{.info = {.id = id, .name = pair, .kind = market::Kind::exchange_rate}};
  double log_rate = 0;
  for (const market::Row& row : rows_of(small_market(), "SIM01")) {
    log_rate = 0.995 * log_rate + random.uniform(-0.009, 0.009);
    if (day_number(row.date) % 61 != 7) change.rows.push_back({row.date, level * std::exp(log_rate), NAN});
  }
  return change;
}

/// The rows as the asset's own exchange would have them.
std::vector<market::Row> on_own_calendar(const std::string& asset, std::vector<market::Row> rows) {
  const auto weekday = [](const market::Row& row) { return std::chrono::weekday(row.date).iso_encoding(); };
  if (asset == "SIM02") std::erase_if(rows, [](const market::Row& row) { return day_number(row.date) % 29 == 3; });
  if (asset == "SIM03") std::erase_if(rows, [&](const market::Row& row) { return weekday(row) % 2 == 0; });
  if (asset == "SIM04") std::erase_if(rows, [](const market::Row& row) { return row.date < day("2020-06-01"); });
  for (std::size_t i = rows.size() - 1; asset == "SIM05" && i > 0; --i) rows[i].adjusted = rows[i - 1].adjusted;
  for (std::size_t i = rows.size() - 1; asset == "SIM06" && i > 0; --i) {
    if (weekday(rows[i]) != 1) continue;
    const double midway = std::sqrt(rows[i].adjusted * rows[i - 1].adjusted);
    rows.insert(rows.begin() + static_cast<Index>(i),
                {{rows[i].date - Days(2), midway, NAN}, {rows[i].date - Days(1), rows[i].adjusted, NAN}});
  }
  return rows;
}

const market::PriceHistory& varied_market() {
  static const market::PriceHistory history = [] {
    std::vector<market::Change> changes;
    for (const auto& [name, series] : small_market().series()) {
      // The simulated assets have a volatility of about 30%.
      const double scale = 0.002 / 0.3 * std::pow(400, static_cast<double>(changes.size() * 5 % 12) / 11);
      changes.push_back({.info = series->info(), .rows = on_own_calendar(name, rows_of(small_market(), name))});
      changes.back().info.currency = kUnits[(changes.size() - 1) % kUnits.size()];
      for (market::Row& row : changes.back().rows) {
        row.adjusted = std::pow(row.adjusted, scale);
        row.close = changes.back().info.currency == "GBp" ? 1500 : 20;  // No quote is a hundredfold from these.
      }
    }
    changes.push_back(wandering_rate(101, "EURUSD", 1.1));
    changes.push_back(wandering_rate(102, "EURGBP", 0.85));
    return market::PriceHistory().with(1, std::move(changes));
  }();
  return history;
}

/// What a price of one is worth in dollars, straight from the stored rates.
double dollars_per_unit(const std::string& asset, Date date) {
  const auto rate = [&](const char* pair) { return varied_market().get(pair)->last_row(date).value().adjusted; };
  const std::string& unit = varied_market().get(asset)->info().currency;
  if (unit == "USD") return 1;
  return unit == "EUR" ? rate("EURUSD") : rate("EURUSD") / rate("EURGBP") / 100;
}

/// Stands for `nsrdmm` with a target.
constexpr const char* kSteering = "steering";

std::vector<std::string> strategies_and_steering() {
  std::vector<std::string> names = strategy::strategy_names();
  names.emplace_back(kSteering);
  return names;
}

/// SIM12 is never among its assets.
RebalanceRequest random_request(const std::string& name, int seed) {
  Random random(seed, 13);
  const auto chance = [&](double probability) { return random.uniform() < probability; };
  RebalanceRequest request{.assets = random.sample(first_names(11), has_fixed_size(name) ? 5 : 2 + random.below(9)),
                           .as_of = day("2022-01-31") + Days(random.below(690)),
                           .strategy = name == kSteering ? strategy::kTargetStrategy : name,
                           .currency = "USD"};
  give_target(request);
  if (name == kSteering) request.strategy = strategy::kDefaultWithoutLearning;
  const auto n = static_cast<double>(request.assets.size());
  mandate::Mandate& mandate = request.mandate;
  if (chance(0.3)) mandate.min_weight = random.uniform(0.1, 0.5) / n;
  if (chance(0.4)) mandate.max_weight = std::min(1.0, random.uniform(1.3, 3) / n);
  if (chance(0.3)) mandate.groups = {{"g", {request.assets[0], request.assets[1]}, {}, {}, std::min(1.0, 2.2 / n)}};
  if (chance(0.2)) mandate.min_cash = 0.03;
  if (chance(0.6)) mandate.cost_bps = random.uniform(1, 40);
  if (chance(0.25)) mandate.no_trade_band = random.uniform(0.01, 0.05);
  if (chance(0.1)) mandate.relative_band = 0.25;
  if (chance(0.15)) mandate.frozen = {request.assets.back()};

  const double value = std::pow(10, random.uniform(3, 9));
  trade::Account& account = request.account.emplace();
  account.lot_shares = std::array{0.0, 1.0, 1.0, value > 1e6 ? 100.0 : 1.0}[random.below(4)];
  account.cash = value * random.uniform(0, 0.2);
  if (chance(0.25)) account.deposit = value * random.uniform(-0.1, 0.2);
  if (chance(0.2)) account.min_trade_value = value * 0.004;
  if (chance(0.15)) account.cash_buffer = value * 0.01;
  for (const std::string& asset : request.assets) {
    const double price = random.uniform(2, value > 1e4 ? 100 : 20);
    account.quotes[asset] = price / dollars_per_unit(asset, request.as_of);
    account.holdings.push_back({asset, std::round(random.uniform(0.55, 1.2) * value / n / price)});
  }
  confirm_quotes(account);
  return request;
}

RebalanceResult decide(const RebalanceRequest& request, const market::PriceHistory& history = varied_market()) {
  return strategy::rebalance(request, history, small_models);
}

class Invariant : public ::testing::TestWithParam<std::string> {
 protected:
  /// Runs `check` on each random request and its answer. The contract test proves refusals; here few may be refused.
  void for_each_case(const std::function<void(RebalanceRequest&, const RebalanceResult&)>& check,
                     const std::string& settings = {}) {
    int answered = 0;
    for (int seed = 0; seed < cases(30) && !HasFailure(); ++seed) {
      SCOPED_TRACE(std::format("seed {}", seed));
      RebalanceRequest request = random_request(GetParam(), seed);
      request.strategy += settings;
      std::optional<RebalanceResult> result;
      try {
        result = decide(request);
      } catch (const Refused&) {
        continue;
      }
      ++answered;
      check(request, *result);
    }
    EXPECT_TRUE(HasFailure() || answered >= cases(27)) << answered;
  }
};

TEST_P(Invariant, OrdersReachTheTargetOrNameTheLimitThatKeepsThemFromIt) {
  for_each_case([](const RebalanceRequest& request, const RebalanceResult& result) {
    const trade::Account& account = request.account.value();
    const double value = result.account.value().value - result.execution.value().cost;
    double steps = 0;
    bool within = true;
    for (Index i = 0; i < result.weights.size(); ++i) {
      const double price = account.quotes.at(result.assets[i]) * dollars_per_unit(result.assets[i], request.as_of);
      const double step = std::max({account.lot_shares * price, account.min_trade_value, 1e-7 * value}) / value;
      within = within && std::abs(result.after[i] - result.weights[i]) <= 1.02 * step;
      steps += step;
    }
    EXPECT_TRUE(within || std::ranges::any_of(result.notes,
                                              [](const std::string& note) { return note.starts_with("To keep "); }));
    EXPECT_LE((result.after - result.weights).lpNorm<1>(), (within ? 1 : 2) * steps);
  });
}

TEST_P(Invariant, ThePartsOfEachChangeAddUpToIt) {
  for_each_case([](const RebalanceRequest&, const RebalanceResult& result) {
    strategy::WeightChanges changes = result.explanation.value().changes;
    Vector total = result.before;
    for (const Vector* part : changes.parts()) total += *part;
    EXPECT_TRUE(near(total, result.after, 1e-12));
  });
}

TEST_P(Invariant, CostsAndBandsKeepEachWeightBetweenItsHoldingAndItsIdeal) {
  for_each_case([](const RebalanceRequest& request, const RebalanceResult& result) {
    if (!request.mandate.cost_bps && !request.mandate.no_trade_band) return;
    // Paying costs raises the weight of what is not traded.
    const Vector low = result.before.cwiseMin(result.ideal);
    const Vector high = (result.before / (1 - 2 * request.mandate.cost_bps.value_or(0) / 1e4)).cwiseMax(result.ideal);
    EXPECT_TRUE(near(result.weights, result.weights.cwiseMax(low).cwiseMin(high), 1e-9));
  });
}

TEST_P(Invariant, AnUnrelatedSeriesChangesNothing) {
  auto every_day = rows_of(small_market(), "SIM12");
  for (std::size_t i = 0; i < every_day.size(); ++i) every_day[i].date = day("2018-06-01") + Days(i);
  const auto history = with_series(varied_market(), "COIN", every_day);
  for_each_case([&](const RebalanceRequest& request, const RebalanceResult& result) {
    const RebalanceResult again = decide(request, history);
    EXPECT_EQ(again.weights, result.weights);
    EXPECT_EQ(again.shares_after, result.shares_after);
    EXPECT_EQ(again.regime.value_or(forecast::Regime{}).mean, result.regime.value_or(forecast::Regime{}).mean);
  });
}

TEST_P(Invariant, AnAssetThatIsNotHeldAndMayNotBeChangesNothing) {
  for_each_case([](RebalanceRequest& request, const RebalanceResult& result) {
    request.assets.emplace_back("SIM12");
    if (request.mandate.min_weight) {
      request.mandate.assets.push_back({.asset = "SIM12", .max_weight = 0});
    } else {
      request.mandate.do_not_buy.emplace_back("SIM12");
    }
    const RebalanceResult again = decide(request);
    const Index n = result.weights.size();
    ASSERT_EQ(again.weights.size(), n + 1);
    EXPECT_EQ(again.weights.head(n), result.weights);
    EXPECT_EQ(again.shares_after.head(n), result.shares_after);
    EXPECT_EQ(again.risk_contributions.head(n), result.risk_contributions);
    EXPECT_EQ(again.volatility_after, result.volatility_after);
    EXPECT_EQ(again.execution.value().shares, again.shares_after);
    EXPECT_EQ(again.account.value().weights(), again.before);
  });
}

/// The market with each dollar asset quoted in `unit` instead, `per_dollar` of which buy a dollar on every day.
market::PriceHistory requoted_market(const std::string& unit, double per_dollar) {
  const PriceUnit parsed = parse_price_unit(unit).value();
  std::vector<market::Change> changes = {
      {.info = {.id = 103, .name = "USD" + parsed.currency, .kind = market::Kind::exchange_rate}}};
  for (const market::Row& row : rows_of(small_market(), "SIM01"))
    changes.front().rows.push_back({row.date, per_dollar * parsed.size, NAN});
  for (const auto& [name, series] : varied_market().series()) {
    if (series->info().currency != "USD") continue;
    changes.push_back({.info = series->info(), .rows = rows_of(varied_market(), name)});
    changes.back().info.currency = unit;
    for (market::Row& row : changes.back().rows) row = {row.date, row.adjusted * per_dollar, row.close * per_dollar};
  }
  return varied_market().with(2, std::move(changes));
}

TEST_P(Invariant, QuotingAssetsInAnotherCurrencyOrInCentsAtAFixedRateChangesNoOrder) {
  for (const auto& [unit, per_dollar] : {std::pair("HKD", 7.8), std::pair("ZAc", 1850.0)}) {
    const market::PriceHistory history = requoted_market(unit, per_dollar);
    for_each_case([&](RebalanceRequest& request, const RebalanceResult& result) {
      for (auto& [asset, price] : request.account.value().quotes)
        price *= varied_market().get(asset)->info().currency == "USD" ? per_dollar : 1;
      const RebalanceResult again = decide(request, history);
      EXPECT_TRUE(near(again.weights, result.weights, 1e-6));
      const bool fractional = request.account.value().lot_shares == 0;
      EXPECT_TRUE(fractional ? near(again.after, result.after, 1e-6)
                             : near(again.shares_after, result.shares_after, 0));
    });
  }
}

TEST_P(Invariant, TheConversionsLeaveNoCurrencyOverdrawnAndCostNothing) {
  for_each_case([](RebalanceRequest& request, const RebalanceResult& result) {
    const trade::Account& account = request.account.value();
    const trade::Execution& execution = result.execution.value();
    const std::map<std::string, double> dollars = {{"USD", 1},
                                                   {"EUR", dollars_per_unit("SIM02", request.as_of)},
                                                   {"GBP", 100 * dollars_per_unit("SIM04", request.as_of)}};
    std::map<std::string, double> cash = {{"USD", account.cash + account.deposit}};
    for (const trade::Order& order : execution.orders) {
      const PriceUnit unit = parse_price_unit(varied_market().get(order.asset)->info().currency).value();
      const double worth = order.shares * account.quotes.at(order.asset) * unit.size;
      cash[unit.currency] -= worth + std::abs(worth) * request.mandate.cost_bps.value_or(0) / 1e4;
    }
    for (const auto& [from, to] : execution.conversions) {
      cash[from.currency] -= from.amount;
      cash[to.currency] += to.amount;
    }
    const double tolerance = 1e-8 * result.account.value().value;
    double total = 0;
    for (const auto& [currency, amount] : cash) {
      EXPECT_GE(amount, -tolerance) << currency;
      total += amount * dollars.at(currency);
    }
    EXPECT_NEAR(total, execution.cash, tolerance);
  });
}

TEST_P(Invariant, OneCostRateForAnAccountInCashChangesNoTarget) {
  for_each_case([](RebalanceRequest& request, const RebalanceResult&) {
    request.account = {.cash = 1e6, .quotes = request.account.value().quotes};
    confirm_quotes(request.account.value());
    request.mandate.frozen.clear();
    request.mandate.cost_bps.reset();
    const Vector free = decide(request).weights;
    request.mandate.cost_bps = 30;
    // Under a band, a holding of nothing may be inside it, and the cash that it leaves pays the costs.
    if (request.mandate.no_trade_band || request.mandate.relative_band) return;
    EXPECT_TRUE(near(decide(request).weights, free, 1e-9));
  });
}

TEST_P(Invariant, SplittingAndReorderingHoldingsChangesNoOrder) {
  for_each_case([](RebalanceRequest& request, const RebalanceResult& result) {
    std::vector<trade::Holding>& holdings = request.account.value().holdings;
    holdings.push_back({holdings.front().asset, std::floor(holdings.front().shares / 3)});
    holdings.front().shares -= holdings.back().shares;
    std::ranges::reverse(holdings);
    std::ranges::reverse(request.assets);
    EXPECT_EQ(decide(request).shares_after, result.shares_after);
  });
}

TEST_P(Invariant, FilledOrdersAreFollowedByNoMore) {
  // These policies read the holdings, and have learned a speed of their own.
  const bool has_speed =
      std::set<std::string>{"ddpg", "sac", "reinforce", "actor-critic", "dqn", "q-learning"}.contains(GetParam());
  for_each_case(
      [&](RebalanceRequest& request, const RebalanceResult& result) {
        trade::Account& account = request.account.value();
        for (const trade::Order& order : result.execution.value().orders)
          account.holdings.push_back({order.asset, order.shares});
        account.cash = result.execution.value().cash;
        account.deposit = 0;
        const RebalanceResult again = decide(request);
        if (has_speed && again.ideal != result.ideal) return;
        EXPECT_TRUE(near(again.shares_after, again.shares_before, 0));
      },
      GetParam() == "nsrdmm" ? ":speed=1" : "");
}

TEST_P(Invariant, AThousandTimesTheAccountHasTheSameTargetAndOrdersNoFurtherFromIt) {
  for_each_case([](RebalanceRequest& request, const RebalanceResult& result) {
    trade::Account& account = request.account.value();
    for (double* money : {&account.cash, &account.deposit, &account.cash_buffer, &account.min_trade_value})
      *money *= 1000;
    for (trade::Holding& holding : account.holdings) holding.shares *= 1000;
    const RebalanceResult larger = decide(request);
    EXPECT_TRUE(near(larger.weights, result.weights, 1e-7));
    EXPECT_LE(larger.tracking_error_to_target.value(), 1.05 * result.tracking_error_to_target.value() + 1e-7);
  });
}

INSTANTIATE_TEST_SUITE_P(Strategies, Invariant, ::testing::ValuesIn(strategies_and_steering()),
                         [](const auto& one) { return identifier(one.param); });

}  // namespace
}  // namespace ballast::test
