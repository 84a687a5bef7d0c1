// Each cause of a trade is planted alone, and must be the one that the reply gives.

#include "tests/support/funds.h"

namespace ballast::test {
namespace {

using strategy::RebalanceRequest;
using strategy::RebalanceResult;
using strategy::WeightChanges;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

RebalanceResult decide(const RebalanceRequest& request, const market::PriceHistory& history = funds()) {
  return strategy::rebalance(request, history, no_models);
}

RebalanceRequest sixty_forty(double bonds, double stocks, double cash = 0) {
  RebalanceRequest request = unlearned({}, {{{"BOND", 0.4}, {"STOCK", 0.6}}});
  request.account = account_worth({{"BOND", 1000 * bonds}, {"STOCK", 1000 * stocks}}, 1000 * cash);
  return request;
}

/// Checks the parts that are named, and that every other is zero.
void expect_parts(const RebalanceResult& result,
                  const std::vector<std::pair<Vector WeightChanges::*, std::vector<double>>>& expected) {
  WeightChanges rest = result.explanation.value().changes;
  for (const auto& [part, values] : expected) rest.*part -= vector_of(values);
  int place = 0;
  for (const Vector* part : rest.parts()) EXPECT_TRUE(near(*part, 0 * *part, 1e-7)) << "part " << place++;
}

TEST(Explanation, AnAccountAtItsIdealHasNothingToExplain) {
  const RebalanceResult result = decide(sixty_forty(40, 60));
  expect_parts(result, {});
  EXPECT_THAT(result.explanation.value().summary, ElementsAre("The holdings are at their ideal."));
}

TEST(Explanation, NamesDrift) {
  const RebalanceResult result = decide(sixty_forty(35, 65));
  expect_parts(result, {{&WeightChanges::drift, {0.05, -0.05}}});
  EXPECT_THAT(result.explanation.value().summary,
              ElementsAre("The gap to the ideal of 2023-11-30: BOND +5.00%, STOCK -5.00%."));
}

TEST(Explanation, NamesMoneyInAndOut) {
  RebalanceRequest request = sixty_forty(32, 48);
  request.account.value().deposit = 20'000;
  expect_parts(decide(request), {{&WeightChanges::money, {0.08, 0.12}}});
  expect_parts(decide(sixty_forty(32, 48, 20)), {{&WeightChanges::money, {0.08, 0.12}}});
  expect_parts(decide(sixty_forty(0, 0, 100)), {{&WeightChanges::money, {0.4, 0.6}}});
  request = sixty_forty(40, 70);
  request.account.value().deposit = -10'000;
  const RebalanceResult result = decide(request);
  expect_parts(result, {{&WeightChanges::money, {-0.04, -0.06}}, {&WeightChanges::drift, {0.04, -0.04}}});
  EXPECT_THAT(result.explanation.value().summary, has_note("Paying the withdrawal: STOCK -6.00%, BOND -4.00%."));
}

TEST(Explanation, NamesAForecastThatHasChangedAndOnlyInThatMonth) {
  const auto history = funds({{day("2023-12-01"), kRiskDate, 5}});
  expect_parts(decide(sixty_forty(40, 60), history), {{&WeightChanges::forecast, {0.24, -0.24}}});
  expect_parts(decide(sixty_forty(40, 60), funds({storm_now()})), {{&WeightChanges::drift, {0.24, -0.24}}});

  RebalanceRequest request = unlearned({"BOND", "GOLD", "STOCK"});
  request.strategy = "min-variance";
  request.as_of = day("2023-11-30");
  const Vector earlier = decide(request, history).weights;
  request.as_of = kRiskDate;
  request.held_weights = {{"BOND", earlier[0]}, {"GOLD", earlier[1]}, {"STOCK", earlier[2]}};
  const RebalanceResult result = decide(request, history);
  const Vector change = result.weights - earlier;
  EXPECT_LT(change[2], -0.03);
  expect_parts(result, {{&WeightChanges::forecast, {change.begin(), change.end()}}});
}

TEST(Explanation, ALimitExplainsTheTradeThatMendsItAndNoneOnceItIsKept) {
  const auto capped = [](RebalanceRequest request) {
    request.mandate.max_weight = 0.55;
    return decide(request);
  };
  expect_parts(capped(sixty_forty(40, 60)), {{&WeightChanges::limits, {0.05, -0.05}}});
  expect_parts(capped(sixty_forty(45, 55)), {});
  expect_parts(capped(sixty_forty(0, 0, 100)),
               {{&WeightChanges::money, {0.4, 0.6}}, {&WeightChanges::limits, {0.05, -0.05}}});
  RebalanceRequest request = sixty_forty(30, 70);
  request.mandate.max_traded = 0.06;
  expect_parts(decide(request), {{&WeightChanges::drift, {0.1, -0.1}}, {&WeightChanges::limits, {-0.07, 0.07}}});
}

TEST(Explanation, NamesWhatBandsHoldBackAndWhatLotsLeave) {
  RebalanceRequest request = sixty_forty(37, 63);
  request.mandate.no_trade_band = 0.05;
  expect_parts(decide(request), {{&WeightChanges::drift, {0.03, -0.03}}, {&WeightChanges::held_back, {-0.03, 0.03}}});
  request = sixty_forty(31, 69);
  request.account.value().lot_shares = 4000;
  expect_parts(decide(request), {{&WeightChanges::drift, {0.09, -0.09}}, {&WeightChanges::rounding, {-0.01, 0.01}}});
}

TEST(Explanation, WithoutAnIdealAMonthEarlierItSaysThatDriftIsFromTodays) {
  auto rows = rows_of(funds(), "GOLD");
  rows.erase(rows.begin(), rows.end() - 25);
  RebalanceRequest request = unlearned({"STOCK", "YOUNG"});
  request.held_weights = {{"STOCK", 1}};
  const strategy::Explanation explanation = decide(request, with_series(funds(), "YOUNG", rows)).explanation.value();
  EXPECT_FALSE(explanation.changes.compared_with);
  EXPECT_THAT(explanation.summary.front(), HasSubstr("to the ideal of today"));
}

TEST(Explanation, WhatLearningChangedIsTheDifferenceFromLearningOff) {
  RebalanceRequest request{.assets = first_names(6), .as_of = day("2023-06-30"), .strategy = "nsrdmm"};
  const RebalanceResult on = strategy::rebalance(request, small_market(), small_models);
  request.strategy = strategy::kDefaultWithoutLearning;
  const RebalanceResult off = decide(request, small_market());
  EXPECT_NE(on.ideal, off.ideal);
  EXPECT_TRUE(near(on.explanation.value().learning_effect.value(), on.ideal - off.ideal, 1e-9));
  EXPECT_THAT(on.explanation.value().summary.back(), HasSubstr("with learning off"));
  EXPECT_FALSE(off.explanation.value().learning_effect);
}

TEST(Explanation, GivesTheRegimeItsStartAndTheEarlierStorms) {
  const std::vector<Storm> storms = {
      {day("2017-03-01"), day("2017-05-31")}, {day("2020-06-01"), day("2020-08-31")}, storm_now()};
  const auto history = funds(storms);
  RebalanceRequest request = unlearned({"STOCK", "WORLD"});
  const RebalanceResult result = decide(request, history);
  EXPECT_STREQ(forecast::stress_label(result.regime.value().stress.value()), "stressed");
  const forecast::Precedents precedents = result.explanation.value().precedents.value();
  EXPECT_EQ(precedents.since, day("2023-10-31"));
  ASSERT_EQ(precedents.similar_months.size(), 3U);
  std::vector<forecast::SimilarMonth> nearest(precedents.similar_months.begin(), precedents.similar_months.begin() + 2);
  std::ranges::sort(nearest, {}, &forecast::SimilarMonth::month_end);
  for (std::size_t k = 0; k < 2; ++k) {
    const Date end = nearest[k].month_end;
    EXPECT_TRUE(end > storms[k].from && end <= month_end(storms[k].to, 1)) << to_string(end);
    const market::MarketView after(history.assets(request.assets), month_end(end, 1));
    EXPECT_NEAR(nearest[k].next_month_return, after.growth_since(end).mean(), 0.01);
  }

  request.as_of = day("2020-05-29");
  const auto later = [&](const market::PriceHistory& prices) {
    return decide(request, prices).explanation.value().precedents.value();
  };
  const forecast::Precedents known = later(funds({storms[0]}));
  EXPECT_EQ(later(history).since, known.since);
  EXPECT_EQ(later(history).similar_months.front().month_end, known.similar_months.front().month_end);
}

TEST(LargeTrade, IsAnnouncedFirstWithItsReasonForAnInvestedAccountOnly) {
  const auto notice = [](const RebalanceRequest& request, const market::PriceHistory& history = funds()) {
    const RebalanceResult result = decide(request, history);
    return result.large_trade ? result.notes.front() : "";
  };
  EXPECT_EQ(notice(sixty_forty(16, 84)), "");
  EXPECT_EQ(notice(sixty_forty(0, 0, 100)), "");
  EXPECT_EQ(notice(sixty_forty(4, 6, 90)), "");
  EXPECT_EQ(notice(sixty_forty(14, 86)),
            "This trades 52% of the account, in buys plus sells, mainly because the holdings are far from what nsrdmm "
            "would hold (BOND +26.00%, STOCK -26.00%).");
  RebalanceRequest request = sixty_forty(40, 60);
  request.strategy += ",max_cut=0.5";
  EXPECT_THAT(notice(request, funds({{day("2023-12-01"), kRiskDate, 5}})), HasSubstr("the forecast has changed"));
  request.strategy = "target";
  request.mandate.assets = {{.asset = "STOCK", .max_weight = 0.2}};
  EXPECT_THAT(notice(request), HasSubstr("the limits require it"));
  request = sixty_forty(40, 60);
  request.account.value().deposit = 150'000;
  EXPECT_THAT(notice(request), HasSubstr("it invests the deposit"));
  request.assets = {"BOND", "STOCK"};
  request.account = account_worth({{"BOND", 0}, {"GOLD", 1e5}, {"STOCK", 0}});
  request.account->outside = trade::Outside::sell;
  EXPECT_THAT(notice(request), HasSubstr("sells the holdings that are not among the assets"));
}

}  // namespace
}  // namespace ballast::test
