#include "core/base/cholesky.h"
#include "core/forecast/expected_returns.h"
#include "tests/support/known_risk.h"

namespace ballast::test {
namespace {

using market::Frequency;

/// Shrinking toward the identity moves every variance toward the others', so that one is left out.
class EachEstimator : public testing::TestWithParam<std::string> {
 protected:
  [[nodiscard]] static double volatility(const PricesByName& prices, const std::map<std::string, double>& weights,
                                         Frequency frequency = Frequency::daily, Date as_of = kRiskDate) {
    return volatility_of(GetParam(), view_of(prices, frequency, as_of), weights);
  }
};

INSTANTIATE_TEST_SUITE_P(Calendars, EachEstimator,
                         testing::Values("auto", "factor", "two-speed", "ewma", "sample", "ledoit-wolf"));

std::vector<market::Row> stock(double volatility, std::uint64_t seed, int exchange = 0) {
  return compound(exchange_days(exchange), shocks(exchange_days(exchange).size(), volatility, seed));
}

std::vector<market::Row> coin() {
  const std::vector<Date> days = days_where([](Date) { return true; });
  return compound(days, shocks(days.size(), 0.6, 2, 365.25));
}

TEST_P(EachEstimator, GivesAnAssetTheSameVolatilityBesideAnyCalendar) {
  const auto own = rows_of(small_market(), "SIM01");
  const double alone = volatility({{"A", own}}, {{"A", 1}});
  EXPECT_NEAR(volatility({{"A", own}, {"COIN", coin()}}, {{"A", 1}}) / alone, 1, 2e-3);
  EXPECT_NEAR(volatility({{"A", own}, {"ABROAD", stock(0.3, 3, 1)}}, {{"A", 1}}) / alone, 1, 2e-3);
}

TEST_P(EachEstimator, CountsEveryDayOfAnAssetThatTradesAtWeekends) {
  EXPECT_NEAR(volatility({{"COIN", coin()}}, {{"COIN", 1}}), 0.6, 0.006);
  const PricesByName both{{"COIN", coin()}, {"STOCK", stock(0.2, 1)}};
  EXPECT_NEAR(volatility(both, {{"COIN", 1}}), 0.6, 0.006);
  EXPECT_NEAR(volatility(both, {{"STOCK", 1}}), 0.2, 0.002);
}

TEST_P(EachEstimator, IsNotDilutedByPricesRepeatedOverWeekends) {
  const std::vector<market::Row> quoted = stock(0.2, 1);
  std::vector<market::Row> filled;
  for (const Date date : days_where([&](Date each) { return each >= quoted.front().date; }))
    filled.push_back({date, quoted[market::count_until(quoted, date) - 1].adjusted, NAN});
  EXPECT_NEAR(volatility({{"FILLED", filled}, {"STOCK", quoted}}, {{"FILLED", 0.5}, {"STOCK", 0.5}}), 0.2, 0.005);
}

// A return over several days is a sum of shocks, so its square is noisy. The mean over many such stocks is not.
TEST_P(EachEstimator, ScalesAThinlyQuotedStockByTheTimeThatPassed) {
  double variance = 0;
  constexpr int kStocks = 30;
  for (int seed = 0; seed < kStocks; ++seed)
    variance += std::pow(volatility({{"THIN", thinned(stock(0.2, seed), at_random(0.4, seed))}}, {{"THIN", 1}}), 2);
  EXPECT_NEAR(std::sqrt(variance / kStocks), 0.2, 0.006);
}

double correlation_of(const std::string& estimator, const PricesByName& prices, const std::string& a,
                      const std::string& b) {
  const market::MarketView view = view_of(prices);
  const forecast::RiskModel risk = forecast::estimator(estimator)->forecast(view).risk;
  EXPECT_TRUE(Cholesky(risk.with_added_variance(1e-12).dense()).definite());
  const auto variance = [&](const std::map<std::string, double>& weights) {
    return std::pow(volatility_of(risk, view, weights), 2);
  };
  return (variance({{a, 1}, {b, 1}}) - variance({{a, 1}, {b, -1}})) / 4 /
         std::sqrt(variance({{a, 1}}) * variance({{b, 1}}));
}

/// The mean over forty histories of two stocks with a correlation of 0.64, each seen as `first` and `second` leave it.
double mean_correlation(const std::string& estimator, const std::function<bool(int, Date)>& first,
                        const std::function<bool(int, Date)>& second) {
  const std::vector<Date> days = days_where(is_weekday);
  double sum = 0;
  for (int seed = 0; seed < 40; ++seed) {
    const auto rows = [&](int own, const std::function<bool(int, Date)>& keep) {
      return thinned(compound(days, shocks(days.size(), 0.16, seed) + shocks(days.size(), 0.12, 100 * own + seed)),
                     [&](Date date) { return keep(seed, date); });
    };
    sum += correlation_of(estimator, {{"A", rows(1, first)}, {"B", rows(2, second)}}, "A", "B");
  }
  return sum / 40;
}

TEST_P(EachEstimator, MeasuresACorrelationOverTheStretchesThatBothAssetsSpan) {
  const auto always = [](int, Date) { return true; };
  const auto thin = [](int own) { return [=](int seed, Date date) { return at_random(0.4, 50 * own + seed)(date); }; };
  EXPECT_NEAR(mean_correlation(GetParam(), always, thin(1)), 0.64, 0.05);
  EXPECT_NEAR(mean_correlation(GetParam(), thin(1), thin(2)), 0.64, 0.05);
  EXPECT_NEAR(mean_correlation(GetParam(), always, [](int, Date date) { return date > kRiskDate - Days(130); }), 0.64,
              0.05);
}

/// A company listed in two places. About half of each day's news comes while only the later market is open.
PricesByName twin_listings(int seed = 0) {
  const std::vector<Date> days = days_where(is_weekday);
  const Vector morning = shocks(days.size(), 0.13, 2 * seed + 1, 261);
  const Vector evening = shocks(days.size(), 0.15, 2 * seed + 2, 261);
  Vector early = morning;
  early.tail(early.size() - 1) += evening.head(early.size() - 1);
  const auto open_at = [](int exchange) {
    return [open = exchange_days(exchange)](Date date) { return std::ranges::binary_search(open, date); };
  };
  return {{"EARLY", thinned(compound(days, early), open_at(1))},
          {"LATE", thinned(compound(days, morning + evening), open_at(0))}};
}

TEST_P(EachEstimator, SeesThroughClosingHours) {
  const Vector correlations = Vector::NullaryExpr(
      20, [&](Index k) { return correlation_of(GetParam(), twin_listings(static_cast<int>(k)), "EARLY", "LATE"); });
  EXPECT_GT(correlations.mean(), 0.95) << correlations.transpose();
}

TEST(ClosingHours, TwinListingsAreFoundAmongHundredsOfStocks) {
  PricesByName prices = plain_stocks(450);
  prices.merge(twin_listings());
  EXPECT_GT(correlation_of("auto", prices, "EARLY", "LATE"), 0.9);
}

TEST(ClosingHours, AWholeMarketThatClosesEarlierHasItsFullCorrelation) {
  const std::vector<Date> days = exchange_days();
  const Vector morning = shocks(days.size(), 0.1, 1);
  const Vector evening = shocks(days.size(), 0.15, 2);
  Vector early = morning;
  early.tail(early.size() - 1) += evening.head(early.size() - 1);
  for (const auto& [easts, wests] : {std::pair(3, 20), std::pair(20, 3)}) {
    PricesByName prices;
    std::map<std::string, double> weights;
    for (int i = 0; i < easts + wests; ++i) {
      const std::string name = std::format("S{:02}", i);
      prices[name] =
          compound(days, (i < easts ? early : Vector(morning + evening)) + shocks(days.size(), 0.15, 10 + i));
      weights[name] = 0.5 / (i < easts ? easts : wests);
    }
    const double truth = std::sqrt(0.1 * 0.1 + 0.15 * 0.15 * (1 + 0.25 / easts + 0.25 / wests));
    EXPECT_NEAR(volatility_of("auto", view_of(prices), weights) / truth, 1, 0.05) << easts;
  }
}

TEST(ClosingHours, AFundPricedADayLateMovesWithItsMarketButNotInTheTextbooks) {
  const std::vector<Date> days = exchange_days(0, 2);
  const Vector moves = shocks(days.size() + 1, 0.2, 1);
  const Index count = std::ssize(days);
  const auto view = view_of({{"ETF", compound(days, moves.tail(count))}, {"FUND", compound(days, moves.head(count))}});
  for (const char* name : {"auto", "factor", "two-speed"})
    EXPECT_NEAR(volatility_of(name, view, {{"ETF", 0.5}, {"FUND", 0.5}}), 0.2, 0.002) << name;
  const Vector mixed = (moves.tail(count - 1) + moves.segment(1, count - 1)) / 2;
  EXPECT_NEAR(volatility_of("sample", view, {{"ETF", 0.5}, {"FUND", 0.5}}),
              std::sqrt(252 * (mixed.array() - mixed.mean()).square().sum() / static_cast<double>(count - 2)), 1e-12);
}

// Their variances rest on different days, and with a correlation so near one any difference would pass for a hedge.
TEST(ClosingHours, ATwinPricedOneOrTwoDaysLateIsNoHedge) {
  const std::vector<market::Row> own = rows_of(small_market(), "SIM01");
  const Vector noise = shocks(own.size(), 0.008, 1);
  for (const std::size_t lag : {1, 2}) {
    std::vector<market::Row> late;
    for (std::size_t t = lag; t < own.size(); ++t)
      late.push_back({own[t].date, own[t - lag].adjusted * std::exp(noise.head(static_cast<Index>(t)).sum()), NAN});
    const market::MarketView view = view_of({{"FUND", own}, {"LATE", late}});
    for (const char* name : {"auto", "factor", "two-speed"}) {
      const forecast::RiskModel risk = forecast::estimator(name)->forecast(view).risk;
      EXPECT_NEAR(volatility_of(risk, view, {{"FUND", 1}, {"LATE", -1}}), 0.008, 0.0015) << name << lag;
      const Vector least = risk.solve(Vector::Ones(2), Vector::Zero(2));
      EXPECT_GT(risk.annual_volatility(least / least.sum()), 0.97 * volatility_of(risk, view, {{"FUND", 1}}))
          << name << lag;
    }
  }
}

std::vector<market::Row> monthly(const std::function<Date(Date)>& label) {
  std::vector<Date> dates;
  for (int back = 119; back >= 0; --back) dates.push_back(label(month_end(kRiskDate, -back)));
  return compound(dates, shocks(dates.size(), 0.2, 1, 12));
}

Date last_weekday(Date date) {
  while (!is_weekday(date)) date -= Days(1);
  return date;
}

TEST_P(EachEstimator, AlignsMonthsAndWeeksWhicheverDayEndsThem) {
  const Date end = day("2023-12-31");
  EXPECT_NEAR(volatility({{"A", monthly(std::identity())}, {"B", monthly(last_weekday)}}, {{"A", 0.5}, {"B", 0.5}},
                         Frequency::monthly, end),
              0.2, 0.004);
  const auto weekly = [](std::chrono::weekday on) {
    std::vector<Date> dates = days_where([](Date date) { return std::chrono::weekday(date) == std::chrono::Friday; });
    for (Date& date : dates) date -= std::chrono::Friday - on;
    return compound(dates, shocks(dates.size(), 0.2, 1, 52));
  };
  EXPECT_NEAR(volatility({{"A", weekly(std::chrono::Friday)}, {"B", weekly(std::chrono::Thursday)}},
                         {{"A", 0.5}, {"B", 0.5}}, Frequency::weekly, end),
              0.2, 0.004);
}

TEST(Periods, AQuestionIsAskedOnlyWhereAnEarlyDateCouldShiftAMonth) {
  const auto first_day = [](Date date) { return month_end(date, -1) + Days(1); };
  const auto check = [](const PricesByName& prices) {
    view_of(prices, Frequency::monthly, day("2023-12-31")).require_usable(4);
  };
  EXPECT_FAILS(check({{"END", monthly(std::identity())}, {"FIRST", monthly(first_day)}}), "AMBIGUOUS_DATES");
  EXPECT_NO_THROW(check({{"FIRST", monthly(first_day)}, {"OTHER", monthly(first_day)}}));
  EXPECT_NO_THROW(check({{"BUSINESS", monthly(last_weekday)}, {"END", monthly(std::identity())}}));
}

TEST(Periods, AViewWoundBackIntoAMonthsLastDaysShowsNoLaterPrice) {
  const PricesByName prices{{"A", monthly(std::identity())}, {"B", monthly(last_weekday)}};
  const Date between = day("2023-09-29");
  const market::MarketView wound = view_of(prices, Frequency::monthly).at(between);
  EXPECT_EQ(wound.returns(200).values, view_of(prices, Frequency::monthly, between).returns(200).values);
  EXPECT_EQ(wound.returns(1).spans(0, 0), 0);
  EXPECT_EQ(wound.returns(1).spans(0, 1), 1);
}

TEST(Calendars, AViewWithWeekendTradingIsTheSameWoundBackAsMadeAfresh) {
  const std::vector<Date> days = days_where([](Date) { return true; }, 12);
  const PricesByName prices{{"COIN", compound(days, shocks(days.size(), 0.6, 1))}};
  const Date earlier = day("2023-01-15");
  const market::MarketView fresh = view_of(prices, Frequency::daily, earlier);
  ASSERT_EQ(fresh.returns(market::kLookback).values.rows(), market::kLookback);
  EXPECT_EQ(view_of(prices).at(earlier).returns(market::kLookback).values, fresh.returns(market::kLookback).values);
}

TEST(Calendars, AMeanReturnIsForAMonthOfTimeOnAnyCalendar) {
  const std::vector<Date> days = days_where([](Date) { return true; });
  const auto steady = compound(days, Vector::Constant(std::ssize(days), 0.12 / 365.25));
  const Vector means =
      forecast::historical_returns(view_of({{"DAILY", steady}, {"THIN", thinned(steady, at_random(0.3, 1))}})).mean;
  EXPECT_TRUE(near(means, vector_of({0.01, 0.01}), 2e-5));
}

}  // namespace
}  // namespace ballast::test
