// A backtest's target, signal and benchmark.

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/evaluate/backtest_inputs.h"
#include "core/market/view.h"
#include "core/strategy/strategy.h"

namespace ballast::evaluate {
namespace {

/// As for the expected returns of a live decision.
constexpr double kLargestSignal = 2;
/// Three weights written as 33.3% are this far from adding up.
constexpr double kSumTolerance = 1e-3 + 1e-12;
/// A benchmark's member whose prices end longer than this before the backtest does has stopped.
constexpr int kMostStaleDays = 10;

std::string on_date(const DatedTable& table, Index row) {
  return table.dates.empty() ? "" : " on " + to_string(table.dates[row]);
}

/// The assets that have a weight in some row.
std::vector<std::string> weighted_assets(const DatedTable& table) {
  std::set<std::string> found;
  for (Index row = 0; row < table.rows(); ++row) {
    for (const auto& [asset, weight] : table.cells(row)) {
      if (weight != 0 || table.dates.empty()) found.insert(asset);
    }
  }
  return {found.begin(), found.end()};
}

void check_sums(const DatedTable& table, const char* name) {
  for (Index row = 0; !table.empty() && row < table.rows(); ++row) {
    double sum = table.cash_in(row);
    for (const auto& cell : table.cells(row)) sum += cell.second;
    if (std::abs(sum - 1) <= kSumTolerance) continue;
    throw InvalidInput("INVALID_TARGET", "the {}'s weights{} add up to {}; with any cash they must add up to 100%",
                       name, on_date(table, row), percent(sum))
        .with("sum", std::to_string(sum));
  }
}

void check_signal(const DatedTable& signal) {
  const auto wild = std::ranges::find_if(signal.values, [](double value) { return std::abs(value) > kLargestSignal; });
  if (wild == signal.values.end()) return;
  const auto [row, column] = std::div(wild - signal.values.begin(), std::ssize(signal.assets));
  throw InvalidInput("INVALID_RETURN",
                     "the signal for {}{} is {}; give a year's return as a fraction from -2 to 2, such as 0.07 for 7%",
                     quote(signal.assets[column]), on_date(signal, row), *wild)
      .with("asset", signal.assets[column]);
}

/// The month's last close, if `date` is a later day of that month, such as a weekend's calendar month end.
std::optional<Date> missed_close(const BacktestPlan& plan, Date date) {
  const auto next = std::ranges::upper_bound(plan.days, date);
  if (next == plan.days.begin() || next == plan.days.end()) return std::nullopt;
  const bool missed = next[-1] < date && month_end(next[-1]) == month_end(date) && *next > month_end(date);
  return missed ? std::optional(next[-1]) : std::nullopt;
}

/// Weights for a month's end are meant for its last close. A signal may hold later news, so it is not moved.
void settle_month_ends(BacktestPlan& plan) {
  for (DatedTable* table : {&plan.target, &plan.benchmark}) {
    for (Date& date : table->dates) date = missed_close(plan, date).value_or(date);
  }
  std::vector<std::string> late;
  for (const Date date : plan.request.signal.dates) {
    if (date == month_end(date) && missed_close(plan, date)) late.push_back(to_string(date));
  }
  if (late.empty()) return;
  plan.notes.push_back("The signal's rows of " + listed(late, 3) +
                       " come after their month's last close, so its decision does not "
                       "see them. If they were known by that close, date them on its day.");
}

void require_among(const std::vector<std::string>& members, const std::vector<std::string>& portfolio) {
  const std::set<std::string> assets(portfolio.begin(), portfolio.end());
  for (const std::string& member : members) {
    if (assets.contains(member)) continue;
    throw InvalidInput("INVALID_ARGUMENT", "the target holds {}, which is not among a portfolio's assets; add it",
                       quote(member))
        .with("asset", member);
  }
}

}  // namespace

strategy::ModelPortfolio BacktestPlan::target_on(Date date) const {
  if (target.empty()) return request.target;  // It may still be all cash.
  const Index row = target.row_on(date);
  return {target.cells(row), target.cash_in(row)};
}

void plan_tables(BacktestPlan& plan) {
  BacktestRequest& request = plan.request;
  request.dated_target.check("dated_target");
  request.signal.check("signal");
  request.benchmark.check("benchmark");
  if (!request.dated_target.empty() && !request.target.empty())
    throw InvalidInput("INVALID_ARGUMENT", "give a target or a dated_target, not both");
  plan.target =
      request.target.weights.empty() ? request.dated_target : fixed_table(request.target.weights, request.target.cash);
  const std::vector<std::string> targeted = weighted_assets(plan.target);
  if (!request.target.empty()) std::ignore = strategy::match_target(request.target, targeted);
  check_sums(plan.target, "target");
  check_sums(request.benchmark, "benchmark");
  check_signal(request.signal);

  // A mandate's benchmark need not be fully invested.
  double invested = 0;
  for (const auto& member : request.mandate.benchmark) invested += member.second;
  const bool own = request.benchmark.empty() && !request.mandate.benchmark.empty();
  plan.benchmark = own ? fixed_table(request.mandate.benchmark, 1 - invested) : request.benchmark;
  const bool holds_benchmark =
      plan.target.empty() &&
      std::ranges::contains(request.strategies, strategy::kTargetStrategy, strategy::strategy_name);
  plan.follows_benchmark = !plan.benchmark.empty() && request.mandate.benchmark.empty() &&
                           (holds_benchmark || request.mandate.max_tracking_error);

  if (!targeted.empty() && request.random_count != 0)
    throw InvalidInput("INVALID_ARGUMENT", "a target names its own assets, so it cannot go with random portfolios");
  for (const std::vector<std::string>& portfolio : request.portfolios) require_among(targeted, portfolio);
  if (!request.portfolios.empty() || request.random_count != 0) return;
  plan.benchmark_is_universe =
      targeted.empty() && !plan.benchmark.empty() && (!plan.benchmark.dates.empty() || request.signal.empty());
  std::vector<std::string> assets = plan.benchmark_is_universe ? weighted_assets(plan.benchmark) : targeted;
  if (assets.empty()) assets = request.signal.assets;
  if (!assets.empty()) request.portfolios.push_back(std::move(assets));
}

void match_tables(BacktestPlan& plan) {
  settle_month_ends(plan);
  const DatedTable& signal = plan.request.signal;
  for (const auto& [table, name] : {std::pair<const DatedTable*, const char*>(&plan.target, "target"),
                                    {&signal, "signal"},
                                    {&plan.benchmark, "benchmark"}}) {
    if (table->row_on(plan.date(0)) >= 0) continue;
    throw InvalidInput("INVALID_ARGUMENT",
                       "the {} begins on {}, after the first decision on {}; start the backtest later", name,
                       to_string(table->dates.front()), to_string(plan.date(0)))
        .with("field", name);
  }
  if (signal.empty()) return;
  const std::set<std::string> covered(signal.assets.begin(), signal.assets.end());
  for (const auto& portfolio : plan.portfolios) {
    for (const market::SeriesPtr& series : portfolio) {
      if (covered.contains(series->name())) continue;
      throw InvalidInput("INVALID_RETURN", "the signal has no column for {}; add one, or leave that asset out",
                         series->name())
          .with("asset", series->name());
    }
  }
  if (signal.dates.size() < 2) return;
  // A signal that stops is more likely a file that was cut short than a view that was held.
  const Date last = signal.dates.back();
  const Date last_decision = plan.days[plan.decisions.back()];
  if (last_decision - last > 2 * (last - signal.dates[signal.dates.size() - 2]) + Days(7))
    plan.notes.push_back(std::format("The signal's last row is of {}, and is used until {}.", to_string(last),
                                     to_string(last_decision)));
}

void check_benchmark_prices(const BacktestPlan& plan) {
  const DatedTable& table = plan.benchmark;
  for (Index month = 0; !table.empty() && month < plan.months(); ++month) {
    const std::map<std::string, double> weights = table.cells(table.row_on(plan.date(month)));
    bool any_quoted = false;
    const market::Series* lacking = nullptr;
    for (const market::SeriesPtr& series : plan.benchmark_assets.series) {
      const auto weight = weights.find(series->name());
      if (weight == weights.end() || weight->second == 0) continue;
      if (series->count_until(plan.date(month)) == 0) {
        throw Refused("TOO_LITTLE_HISTORY",
                      "the benchmark holds {} on {}, before its first price on {}; start the backtest later",
                      series->name(), to_string(plan.date(month)), to_string(series->rows().front().date))
            .with("asset", series->name());
      }
      const bool lasts = series->rows().back().date > plan.date(month + 1) ||
                         market::fresh(*series, plan.date(month + 1), kMostStaleDays);
      any_quoted = any_quoted || lasts;
      if (!lasts) lacking = series.get();
    }
    // The members of a dated benchmark may delist.
    if (lacking == nullptr || (any_quoted && !table.dates.empty())) continue;
    throw Refused("STALE_PRICE",
                  "the benchmark holds {}, whose prices end on {}; import later ones, or end the backtest then",
                  lacking->name(), to_string(lacking->rows().back().date))
        .with("asset", lacking->name());
  }
}

}  // namespace ballast::evaluate
