#include "tests/support/currencies.h"

#include <gmock/gmock.h>

#include "core/evaluate/backtest.h"
#include "core/evaluate/tracking.h"
#include "tests/support/models.h"

namespace ballast::test {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

/// FAR's exchange is closed on the last days of October and November, and SIM01 stands for its rate.
market::PriceHistory two_markets(Date rates_until = Date::max()) {
  std::vector<market::Row> far = rows_of(small_market(), "SIM02");
  std::erase_if(far,
                [](const market::Row& row) { return row.date == day("2023-10-31") || row.date == day("2023-11-30"); });
  std::vector<market::Row> rates = rows_of(small_market(), "SIM01");
  std::erase_if(rates, [&](const market::Row& row) { return row.date > rates_until; });
  return history_of({listed_in("HKD", "FAR", far), listed_in("EUR", "HOME", rows_of(small_market(), "SIM03")),
                     rate_of("EURHKD", rates)});
}

/// What a euro, split evenly between the two, becomes.
double growth_in_euros(const market::PriceHistory& history, Date from, Date to) {
  const auto growth = [&](const char* name) {
    return history.get(name)->last_row(to).value().adjusted / history.get(name)->last_row(from).value().adjusted;
  };
  return (growth("FAR") / growth("EURHKD") + growth("HOME")) / 2;
}

evaluate::BacktestRequest quarter(const std::string& currency) {
  return {.strategies = {"equal-weight"},
          .portfolios = {{"FAR", "HOME"}},
          .from = day("2023-09-01"),
          .to = day("2023-12-29"),
          .cost_bps = 0,
          .lag_days = 0,
          .currency = currency};
}

TEST(Backtest, MovesAForeignHoldingWithItsRateWhileItsExchangeIsClosed) {
  const market::PriceHistory history = two_markets();
  const evaluate::BacktestPlan plan = evaluate::plan_backtest(quarter("EUR"), history);
  const Vector returns = evaluate::walk_forward(plan, {.models = [](Date) { return no_models; }}).paths[0][0].returns;
  ASSERT_EQ(returns.size(), 3);
  for (Index month = 0; month < 3; ++month)
    EXPECT_NEAR(1 + returns[month], growth_in_euros(history, plan.date(month), plan.date(month + 1)), 1e-12);
}

TEST(Backtest, NeedsABaseCurrencyAndARateOnEveryDay) {
  EXPECT_FAILS(evaluate::plan_backtest(quarter(""), two_markets()), "MIXED_CURRENCIES", "EUR", "HKD");
  EXPECT_FAILS(evaluate::plan_backtest(quarter("USD"), two_markets()), "NO_EXCHANGE_RATE", "HKDUSD");
  EXPECT_FAILS(evaluate::plan_backtest(quarter("EUR"), two_markets(day("2023-11-15"))), "STALE_EXCHANGE_RATE", "HKDEUR",
               "2023-11-15");
}

TEST(Tracking, IsInEachDecisionsBaseCurrencyAndEndsWhereARateGoesStale) {
  const Date start = day("2023-09-29");
  const std::vector<evaluate::Allocation> held = {{{1, 2}, {0.5, 0.5}, 0.2, 0, start, "EUR", {"HKD", "EUR"}}};
  const evaluate::Track whole = evaluate::track(two_markets(), held, day("2023-11-30"));
  EXPECT_EQ(whole.currency, "EUR");
  EXPECT_NEAR(1 + whole.own.total_return, growth_in_euros(two_markets(), start, day("2023-11-30")), 1e-12);

  const market::PriceHistory stale = two_markets(day("2023-11-15"));
  const evaluate::Track cut = evaluate::track(stale, held);
  EXPECT_NEAR(1 + cut.own.total_return, growth_in_euros(stale, start, day("2023-11-22")), 1e-12);
  EXPECT_THAT(cut.notes, Contains(HasSubstr("before 2023-11-23, when the exchange rate HKDEUR")));
}

}  // namespace
}  // namespace ballast::test
