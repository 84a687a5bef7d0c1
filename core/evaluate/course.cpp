#include <algorithm>
#include <cmath>

#include "core/base/errors.h"
#include "core/base/random.h"
#include "core/base/text.h"
#include "core/evaluate/backtest.h"
#include "core/strategy/rebalance.h"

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

std::vector<SeriesPtr> pool_of(const market::PriceHistory& history) {
  for (const Frequency frequency : {Frequency::daily, Frequency::weekly, Frequency::monthly}) {
    if (auto assets = history.all_assets(frequency); !assets.empty()) return assets;
  }
  throw Refused("TOO_FEW_ASSETS", "no prices are stored; import some first").with("missing", "prices");
}

void lay_calendar(const std::vector<SeriesPtr>& assets, Course& course) {
  const BacktestRequest& request = course.request;
  const std::vector<Date> days = market::calendar(assets, request.from, request.to);
  for (std::size_t i = 0; i < days.size(); ++i) {
    const bool ends_a_period = i + 1 == days.size() || days[i + 1] > month_end(days[i]);
    if (ends_a_period) course.bounds.push_back(course.days.size());
    if (!course.bounds.empty()) course.days.push_back(days[i]);
  }
  if (course.bounds.size() < 3) {
    throw InvalidInput("INVALID_ARGUMENT",
                       "from {} to {} the prices hold {} monthly returns; a backtest needs at least two",
                       to_string(request.from), to_string(request.to), std::max<Index>(course.months(), 0));
  }
}

void draw_portfolios(const market::PriceHistory& history, const std::vector<SeriesPtr>& pool, Course& course) {
  const BacktestRequest& request = course.request;
  std::vector<std::string> quoted;
  for (const SeriesPtr& series : pool) {
    if (market::fresh(*series, course.date(0), market::kDefaultMaxAgeDays)) quoted.push_back(series->name());
  }
  if (std::ssize(quoted) < request.random_size) {
    throw Refused("TOO_FEW_ASSETS", "only {} assets were quoted on {}, too few for portfolios of {}", quoted.size(),
                  to_string(course.date(0)), request.random_size);
  }
  Random random(request.seed);
  for (int i = 0; i < request.random_count; ++i) {
    course.portfolios.push_back(strategy::universe(history, random.sample(quoted, request.random_size)));
  }
}

void lay_cash(const market::PriceHistory& history, Course& course) {
  course.cash_growth.assign(course.days.size(), 1);
  course.cash_rates.assign(course.months(), 0);
  if (course.request.cash_series.empty()) return;
  const SeriesPtr series = history.get(course.request.cash_series);
  if (series->info().kind != market::Kind::indicator) {
    throw InvalidInput("INVALID_ARGUMENT", "the cash rate must be an indicator in percent a year, and {} is an asset",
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
  for (std::size_t i = 1; i < course.days.size(); ++i) {
    course.cash_growth[i] +=
        rate(course.days[i - 1]) * static_cast<double>((course.days[i] - course.days[i - 1]).count()) / 365;
  }
  for (Index month = 0; month < course.months(); ++month) course.cash_rates[month] = rate(course.date(month)) / 12;
}

void check_size(const Course& course) {
  double assets = 0;
  for (const auto& portfolio : course.portfolios) assets += static_cast<double>(portfolio.size());
  const auto each = static_cast<double>(course.months() * std::ssize(course.request.strategies));
  if (each * static_cast<double>(course.portfolios.size()) > kMostDecisions) {
    throw TooLarge("TOO_LARGE",
                   "the backtest would make more than {:.0f} decisions; use fewer portfolios or strategies",
                   kMostDecisions);
  }
  if (course.request.keep_weights && each * assets > kMostWeights) {
    throw TooLarge(
        "TOO_LARGE",
        "a report or export of {:.0f} weights is past the limit of {:.0f}; use fewer portfolios or strategies",
        each * assets, kMostWeights);
  }
}

}  // namespace

Course lay_out(BacktestRequest request, const market::PriceHistory& history) {
  check(request);
  strategy::check_mandate(request.mandate, history);
  const auto baseline = std::ranges::find_if(request.strategies, [](const std::string& text) {
    return lowercase(trim(text.substr(0, text.find(':')))) == "equal-weight";
  });
  Course course{.baseline = static_cast<std::size_t>(baseline - request.strategies.begin())};
  if (baseline == request.strategies.end()) request.strategies.emplace_back("equal-weight");
  course.request = std::move(request);
  course.indicators = history.indicators();

  std::vector<SeriesPtr> pool = course.request.random_count > 0 ? pool_of(history) : std::vector<SeriesPtr>();
  for (const auto& names : course.request.portfolios) {
    const auto& assets = course.portfolios.emplace_back(strategy::universe(history, names));
    pool.insert(pool.end(), assets.begin(), assets.end());
  }
  std::ranges::sort(pool);
  pool.erase(std::ranges::unique(pool).begin(), pool.end());
  std::ranges::sort(pool, {}, &market::Series::name);
  course.frequency = pool.front()->info().frequency;
  if (std::ranges::any_of(pool,
                          [&](const SeriesPtr& series) { return series->info().frequency != course.frequency; })) {
    throw Refused("MIXED_FREQUENCIES", "the portfolios' prices differ in frequency; backtest them apart");
  }
  lay_calendar(pool, course);
  if (course.request.random_count > 0) draw_portfolios(history, pool, course);
  check_size(course);
  lay_cash(history, course);

  course.lag_days = course.request.lag_days.value_or(course.frequency == Frequency::daily ? 1 : 0);
  if (course.lag_days > 0 && course.frequency != Frequency::daily) {
    throw InvalidInput("INVALID_ARGUMENT", "a lag in days needs daily prices, and these are {}; set lag_days to 0",
                       to_string(course.frequency))
        .with("field", "lag_days");
  }
  course.charges.cost_bps = course.request.cost_bps.value_or(course.request.mandate.cost_bps.value_or(kDefaultCostBps));
  if (!course.request.cost_bps) course.charges.assets = course.request.mandate.assets;
  return course;
}

}  // namespace ballast::evaluate
