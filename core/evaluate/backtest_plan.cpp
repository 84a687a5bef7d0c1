#include "core/evaluate/backtest_plan.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "core/base/errors.h"
#include "core/base/random.h"
#include "core/base/text.h"
#include "core/evaluate/backtest_inputs.h"
#include "core/market/quality.h"
#include "core/market/view.h"
#include "core/strategy/strategy.h"
#include "core/strategy/universe.h"
#include "core/trade/validation.h"

namespace ballast::evaluate {
namespace {

using market::Frequency;
using market::SeriesPtr;

constexpr double kDefaultCostBps = 10;
constexpr std::size_t kMostStrategies = 24;
constexpr double kMostPortfolios = 5000;
constexpr double kMostDecisions = 5e6;
constexpr double kMostWeights = 1e7;

void check_range(const char* field, double value, double least, double most) {
  if (!(value >= least && value <= most))
    throw InvalidInput("INVALID_ARGUMENT", "{} is {}; it must be from {} to {}", field, value, least, most);
}

void check(const BacktestRequest& request) {
  if (request.strategies.empty()) throw InvalidInput("INVALID_ARGUMENT", "name at least one strategy");
  if (request.strategies.size() > kMostStrategies) {
    throw TooLarge("TOO_LARGE", "there are {} strategies; the limit is {}", request.strategies.size(), kMostStrategies);
  }
  if (request.portfolios.empty() == (request.random_count == 0)) {
    throw InvalidInput("INVALID_ARGUMENT", "give either portfolios or a count and size of random ones");
  }
  check_range("the number of portfolios", static_cast<double>(request.portfolios.size()) + request.random_count, 1,
              kMostPortfolios);
  if (request.random_count != 0)
    check_range("the size of a random portfolio", request.random_size, 1, strategy::kMostAssets);
  check_range("cost_bps", request.cost_bps.value_or(0), 0, 1000);
  check_range("lag_days", request.lag_days.value_or(0), 0, 10);
  check_range("retrain_every_months", request.retrain_every, 0, 600);
  check_range("every_months", request.every_months, 0, 600);
  if (request.weekly && request.every_months > 0)
    throw InvalidInput("INVALID_ARGUMENT", "give every_months or weekly, not both");
  check_range("value", request.value, 0, 1e13);
  const trade::Account& rules = request.dealing_rules;
  trade::validate(rules);
  if (request.value == 0 && (!rules.asset_lot_shares.empty() || rules.min_trade_value > 0))
    throw InvalidInput("INVALID_ARGUMENT", "lots and a minimum trade need the account's value").with("field", "value");
}

std::vector<SeriesPtr> stored_assets(const market::PriceHistory& history) {
  for (const Frequency frequency : {Frequency::daily, Frequency::weekly, Frequency::monthly}) {
    if (auto assets = history.all_assets(frequency); !assets.empty()) return assets;
  }
  throw Refused("TOO_FEW_ASSETS", "no prices are stored; import some first").with("missing", "prices");
}

void plan_calendar(const std::vector<SeriesPtr>& assets, BacktestPlan& plan) {
  const BacktestRequest& request = plan.request;
  const std::vector<Date> days = market::calendar(assets, request.from, request.to);
  for (std::size_t i = 0; i < days.size(); ++i) {
    const bool ends_a_period = i + 1 == days.size() || days[i + 1] > month_end(days[i]);
    if (ends_a_period) plan.bounds.push_back(plan.days.size());
    if (!plan.bounds.empty()) plan.days.push_back(days[i]);
  }
  if (plan.bounds.size() < 3) {
    throw InvalidInput("INVALID_ARGUMENT",
                       "from {} to {} the prices hold {} monthly returns; a backtest needs at least two",
                       to_string(request.from), to_string(request.to), std::max<Index>(plan.months(), 0));
  }
}

/// The first decision is at the first month end, whatever the rhythm.
void plan_decisions(BacktestPlan& plan) {
  if (!plan.request.weekly) {
    for (Index month = 0; month < plan.months(); month += std::max(plan.request.every_months, 1))
      plan.decisions.push_back(plan.bounds[month]);
    return;
  }
  if (plan.frequency == Frequency::monthly)
    throw InvalidInput("INVALID_ARGUMENT", "weekly decisions need daily or weekly prices, and these are monthly");
  const auto monday = [](Date date) { return date - (std::chrono::weekday(date) - std::chrono::Monday); };
  for (std::size_t day = 0; day + 1 < plan.days.size(); ++day) {
    if (day == 0 || monday(plan.days[day + 1]) != monday(plan.days[day])) plan.decisions.push_back(day);
  }
}

void draw_portfolios(const market::PriceHistory& history, const std::vector<SeriesPtr>& pool, BacktestPlan& plan) {
  const BacktestRequest& request = plan.request;
  std::vector<std::string> quoted;
  for (const SeriesPtr& series : pool) {
    if (market::fresh(*series, plan.date(0), market::kDefaultMaxAgeDays)) quoted.push_back(series->name());
  }
  if (std::ssize(quoted) < request.random_size) {
    throw Refused("TOO_FEW_ASSETS", "only {} assets were quoted on {}, too few for portfolios of {}", quoted.size(),
                  to_string(plan.date(0)), request.random_size);
  }
  Random random(request.seed);
  for (int i = 0; i < request.random_count; ++i) {
    plan.portfolios.push_back(strategy::universe(history, random.sample(quoted, request.random_size)));
  }
}

/// Throws unless the asset has a rate on every day of its life within the backtest.
void require_rates(const market::Series& series, const market::DailyRates& rates, const BacktestPlan& plan) {
  for (const Date day : plan.days) {
    if (day >= series.rows().front().date && day <= series.rows().back().date) rates.require(day);
  }
}

/// Throws unless the asset has those rates, and enough before the backtest's start.
SeriesPtr convert_whole(const SeriesPtr& series, const std::string& currency, const BacktestPlan& plan,
                        market::Converter& converter) {
  require_rates(*series, *converter.rates(currency), plan);
  SeriesPtr converted = converter.convert_covering(series, currency, plan.days.back());
  if (market::usable(*series, plan.date(0)) && !market::usable(*converted, plan.date(0)))
    market::refuse_short_rate_history(series->name(), currency + plan.currency);
  return converted;
}

void plan_currencies(const market::PriceHistory& history, BacktestPlan& plan) {
  plan.currency = market::parse_base_currency(plan.request.currency);
  market::Converter converter(history, plan.currency, plan.frequency);
  std::map<SeriesPtr, SeriesPtr> converted;
  std::set<std::string> bases;
  for (std::vector<SeriesPtr>& portfolio : plan.portfolios) {
    const market::Currencies currencies = market::settle_currencies(portfolio, plan.currency);
    bases.insert(currencies.base);
    ListedAssets& listed = plan.listed.emplace_back(ListedAssets{portfolio, {}, currencies});
    for (SeriesPtr& series : portfolio) {
      const std::string& currency = currencies.of(series->name());
      if (!listed.rates.emplace_back(converter.rates(currency))) continue;
      SeriesPtr& known = converted[series];
      if (!known) known = convert_whole(series, currency, plan, converter);
      series = known;
    }
  }
  if (bases.size() == 1) plan.currency = *bases.begin();
}

/// Assets that stand beside the portfolios, and so are converted to their base currency.
ListedAssets listed_beside(const market::PriceHistory& history, const std::vector<std::string>& names,
                           const BacktestPlan& plan) {
  if (names.empty()) return {};
  ListedAssets listed{history.assets(names)};
  if (listed.series.front()->info().frequency > plan.frequency) {
    throw Refused("MIXED_FREQUENCIES", "{} has {} prices, and the portfolios have {} ones", names.front(),
                  to_string(listed.series.front()->info().frequency), to_string(plan.frequency));
  }
  std::vector<SeriesPtr> all = listed.series;
  for (const ListedAssets& portfolio : plan.listed) all.push_back(portfolio.series.front());
  listed.currencies = market::settle_currencies(all, plan.currency);
  market::Converter converter(history, listed.currencies.base, plan.frequency);
  for (const SeriesPtr& series : listed.series) {
    if (listed.rates.emplace_back(converter.rates(listed.currencies.of(series->name()))))
      require_rates(*series, *listed.rates.back(), plan);
  }
  return listed;
}

/// A benchmark that decisions follow may have members that a portfolio lacks.
void add_tracked(const market::PriceHistory& history, BacktestPlan& plan) {
  const std::vector<std::string> members =
      plan.follows_benchmark ? plan.benchmark.assets : fixed_table(plan.request.mandate.benchmark).assets;
  for (std::vector<SeriesPtr>& portfolio : plan.portfolios) {
    std::set<std::string>& tracked = plan.only_tracked.emplace_back(members.begin(), members.end());
    std::vector<std::string> names = strategy::names_of(portfolio);
    for (const std::string& name : names) tracked.erase(name);
    names.insert(names.end(), tracked.begin(), tracked.end());
    if (!tracked.empty()) portfolio = strategy::universe(history, std::move(names));
  }
}

/// A holding would earn the whole of a jump across a gap, since nothing can be traded before it.
void require_settled_gaps(const ListedAssets& assets, const BacktestPlan& plan) {
  for (const SeriesPtr& series : assets.series) {
    for (const market::Alert& alert : series->info().alerts) {
      if (alert.kind != market::AlertKind::jump || alert.accepted || alert.date > plan.days.back()) continue;
      const auto before = series->last_row(alert.date - Days(1));
      if (before && before->date >= plan.days.front() &&
          alert.date - before->date > longest_step(series->info().frequency))
        market::require_not_quarantined(*series, alert.date);
    }
  }
}

/// The request's rate is charged on every asset. Without one, the mandate's rates are.
void plan_costs(BacktestPlan& plan) {
  const BacktestRequest& request = plan.request;
  plan.cost_bps = request.cost_bps.value_or(request.mandate.cost_bps.value_or(kDefaultCostBps));
  mandate::Mandate charges{.cost_bps = plan.cost_bps};
  if (!request.cost_bps) charges.assets = request.mandate.assets;
  for (const auto& portfolio : plan.portfolios) plan.costs.emplace_back(charges, strategy::names_of(portfolio));
}

void check_size(const BacktestPlan& plan) {
  double assets = 0;
  for (const auto& portfolio : plan.portfolios) assets += static_cast<double>(portfolio.size());
  const auto each = static_cast<double>(plan.months() * std::ssize(plan.request.strategies));
  if (static_cast<double>(plan.decisions.size() * plan.request.strategies.size() * plan.portfolios.size()) >
      kMostDecisions) {
    throw TooLarge("TOO_LARGE",
                   "the backtest would make more than {:.0f} decisions; use fewer portfolios or strategies",
                   kMostDecisions);
  }
  if (plan.request.keep_weights && each * assets > kMostWeights) {
    throw TooLarge(
        "TOO_LARGE",
        "a report or export of {:.0f} weights is past the limit of {:.0f}; use fewer portfolios or strategies",
        each * assets, kMostWeights);
  }
}

}  // namespace

BacktestPlan plan_backtest(BacktestRequest request, const market::PriceHistory& history) {
  BacktestPlan plan{.request = std::move(request)};
  std::vector<std::string>& strategies = plan.request.strategies;
  plan_tables(plan);
  check(plan.request);
  strategy::check_mandate(plan.request.mandate, history);
  plan.baseline = std::ranges::find(strategies, "equal-weight", strategy::strategy_name) - strategies.begin();
  plan.adds_baseline = plan.baseline == strategies.size();
  if (plan.adds_baseline) strategies.emplace_back("equal-weight");
  if (plan.request.value > 0) plan.history = history;
  plan.indicators = history.indicators();

  std::vector<SeriesPtr> pool = plan.request.random_count > 0 ? stored_assets(history) : std::vector<SeriesPtr>();
  for (const auto& names : plan.request.portfolios) {
    const auto& assets = plan.portfolios.emplace_back(strategy::universe(history, names));
    pool.insert(pool.end(), assets.begin(), assets.end());
  }
  std::ranges::sort(pool);
  pool.erase(std::ranges::unique(pool).begin(), pool.end());
  std::ranges::sort(pool, {}, &market::Series::name);
  plan.frequency = pool.front()->info().frequency;
  if (std::ranges::any_of(pool, [&](const SeriesPtr& series) { return series->info().frequency != plan.frequency; })) {
    throw Refused("MIXED_FREQUENCIES", "the portfolios' prices differ in frequency; backtest them apart");
  }
  plan_calendar(pool, plan);
  if (plan.request.random_count > 0) draw_portfolios(history, pool, plan);
  plan_decisions(plan);
  plan_periods(plan);
  match_tables(plan);
  add_tracked(history, plan);
  check_size(plan);
  plan_currencies(history, plan);
  plan.benchmark_assets = listed_beside(history, plan.benchmark.assets, plan);
  check_benchmark_prices(plan);
  for (const ListedAssets& listed : plan.listed) require_settled_gaps(listed, plan);
  require_settled_gaps(plan.benchmark_assets, plan);
  const SeriesPtr cash = history.find(plan.request.cash_series);
  plan_cash(
      history,
      cash && cash->info().kind == market::Kind::asset ? listed_beside(history, {cash->name()}, plan) : ListedAssets(),
      plan);

  plan.lag_days = plan.request.lag_days.value_or(plan.frequency == Frequency::daily ? 1 : 0);
  if (plan.lag_days > 0 && plan.frequency != Frequency::daily) {
    throw InvalidInput("INVALID_ARGUMENT", "a lag in days needs daily prices, and these are {}; set lag_days to 0",
                       to_string(plan.frequency))
        .with("field", "lag_days");
  }
  plan_costs(plan);
  return plan;
}

}  // namespace ballast::evaluate
