#include "client/cli/backtest_output.h"

#include <format>

#include "client/cli/hints.h"
#include "client/cli/output.h"

namespace ballast::cli {
namespace {

std::string explain_month(const v1::MonthFailure& failure) {
  return with_hint(failure.message(), failure.reason(), {failure.fields().begin(), failure.fields().end()});
}

void print_cautions(const v1::StrategyResult& one) {
  if (one.in_sample()) print_line(one.strategy() + " is IN SAMPLE: its model had seen some of these prices.");
  if (one.failures().empty()) return;
  const v1::MonthFailure& first = one.failures(0);
  print_line(std::format(
      "{}: {} failed months kept their holdings, and {} portfolios failed in their first month. Portfolio {} on {}: {}",
      one.strategy(), one.failed_months(), one.failed_portfolios(), first.portfolio(), first.date(),
      explain_month(first)));
}

}  // namespace

v1::BacktestResult with_hints(v1::BacktestResult result) {
  for (v1::StrategyResult& strategy : *result.mutable_results()) {
    for (v1::MonthFailure& failure : *strategy.mutable_failures()) failure.set_message(explain_month(failure));
  }
  for (std::string& note : *result.mutable_notes()) note = note_with_hint(note);
  return result;
}

void print(const v1::BacktestResult& result) {
  print_line(std::format("{} portfolio(s), {} months from {} to {}, at {} bp and a lag of {} day(s){}.",
                         result.portfolios_size(), result.dates_size() - 1, result.dates(0),
                         result.dates(result.dates_size() - 1), result.cost_bps(), result.lag_days(),
                         result.currency().empty() ? "" : ", in " + result.currency()));
  print_line("");
  Rows rows = {{"strategy", "Sharpe", "Sortino", "return", "log return", "volatility", "daily", "forecast", "drawdown",
                "daily drawdown", "CVaR", "traded", "costs", "assets"}};
  for (const v1::StrategyResult& one : result.results()) {
    rows.push_back({one.strategy(), as_fixed(one.sharpe(), 4), as_fixed(one.sortino()), as_percent(one.annual_return()),
                    as_fixed(one.log_return(), 4), as_percent(one.volatility()), as_percent(one.daily_volatility(), 2),
                    as_percent(one.forecast_volatility()), as_percent(one.max_drawdown()),
                    as_percent(one.daily_max_drawdown()), as_percent(one.cvar()), as_percent(one.traded_per_month()),
                    as_percent(one.cost_per_year(), 2), as_fixed(one.effective_assets(), 1)});
  }
  print_table(rows);
  print_line("");
  for (const v1::StrategyResult& one : result.results()) {
    if (one.against_equal_weight().verdict() != v1::VERDICT_BASELINE) {
      print_line(one.strategy() + ": " + one.against_equal_weight().summary());
    } else if (one.late_listings() + one.delistings() > 0) {
      print_line(std::format("Assets joined late {} times, and left {} times and were sold at their last price.",
                             one.late_listings(), one.delistings()));
    }
  }
  for (const v1::StrategyResult& one : result.results()) print_cautions(one);
  for (const std::string& note : result.notes()) print_line("Note: " + note_with_hint(note));
}

}  // namespace ballast::cli
