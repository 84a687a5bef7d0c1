#include "core/evaluate/backtest_plan.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "core/base/errors.h"
#include "core/base/random.h"
#include "core/base/text.h"
#include "core/market/view.h"
#include "core/strategy/strategy.h"
#include "core/strategy/universe.h"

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
}

/// A target's assets are the default portfolio, and must be in any other.
void match_portfolios_to_target(BacktestRequest& request) {
  if (request.target.empty()) return;
  if (request.random_count != 0)
    throw InvalidInput("INVALID_ARGUMENT", "a target names its own assets, so it cannot go with random portfolios");
  std::vector<std::string> members;
  members.reserve(request.target.weights.size());
  for (const auto& entry : request.target.weights) members.push_back(entry.first);
  std::ignore = strategy::match_target(request.target, members);
  if (request.portfolios.empty()) request.portfolios.push_back(members);
  for (const std::vector<std::string>& portfolio : request.portfolios) {
    for (const std::string& member : members) {
      if (std::ranges::find(portfolio, member) != portfolio.end()) continue;
      throw InvalidInput("INVALID_ARGUMENT", "the target holds {}, which is not among a portfolio's assets; add it",
                         quote(member))
          .with("asset", member);
    }
  }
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

/// Throws unless the asset has a rate on every day of its life within the backtest, and enough before its start.
SeriesPtr convert_whole(const SeriesPtr& series, const std::string& currency, const BacktestPlan& plan,
                        market::Converter& converter) {
  const market::DailyRatesPtr rates = converter.rates(currency);
  for (const Date day : plan.days) {
    if (day >= series->rows().front().date && day <= series->rows().back().date) rates->require(day);
  }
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
    ListedAssets& listed = plan.listed.emplace_back(ListedAssets{portfolio});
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

void plan_cash(const market::PriceHistory& history, BacktestPlan& plan) {
  plan.cash_growth.assign(plan.days.size(), 1);
  plan.cash_rates.assign(plan.months(), 0);
  if (plan.request.cash_series.empty()) return;
  const SeriesPtr series = history.get(plan.request.cash_series);
  if (series->info().kind != market::Kind::indicator) {
    throw InvalidInput("INVALID_ARGUMENT", "the cash rate must be an indicator in percent a year, and {} is not one",
                       series->name());
  }
  const auto rate = [&](Date date) {
    const auto row = series->last_row(date);
    if (!row || date - row->date > Days(45)) {
      throw Refused("STALE_PRICE", "the cash rate {} has no value in the 45 days up to {}", series->name(),
                    to_string(date));
    }
    return row->adjusted / 100;
  };
  for (std::size_t i = 1; i < plan.days.size(); ++i) {
    plan.cash_growth[i] +=
        rate(plan.days[i - 1]) * static_cast<double>((plan.days[i] - plan.days[i - 1]).count()) / 365;
  }
  for (Index month = 0; month < plan.months(); ++month) plan.cash_rates[month] = rate(plan.date(month)) / 12;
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
  if (each * static_cast<double>(plan.portfolios.size()) > kMostDecisions) {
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
  match_portfolios_to_target(request);
  check(request);
  strategy::check_mandate(request.mandate, history);
  const auto baseline = std::ranges::find(request.strategies, "equal-weight", strategy::strategy_name);
  BacktestPlan plan{.baseline = static_cast<std::size_t>(baseline - request.strategies.begin())};
  if (baseline == request.strategies.end()) request.strategies.emplace_back("equal-weight");
  plan.request = std::move(request);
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
  check_size(plan);
  plan_currencies(history, plan);
  plan_cash(history, plan);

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
