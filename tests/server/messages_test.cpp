#include <gmock/gmock.h>
#include <google/protobuf/text_format.h>
#include <google/protobuf/util/message_differencer.h>
#include <grpc/status.h>

#include "server/api/call.h"
#include "server/api/decision_messages.h"
#include "server/api/paging.h"
#include "server/api/price_messages.h"
#include "server/common/convert.h"
#include "server/common/job_messages.h"
#include "server/metrics/gauges.h"
#include "tests/support/expect.h"

namespace ballast::server {
namespace {

using google::protobuf::util::MessageDifferencer;
using test::day;
using testing::ElementsAre;

template <class Message>
Message from_text(const std::string& text) {
  Message message;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &message)) << text;
  return message;
}

// The expected value is the FNV-1a hash of the type's name and the message's bytes, as release 0.1.0 stored it.
TEST(Messages, AFingerprintIsTheSameInEveryReleaseAndForAnyOrderOfAMap) {
  const std::string a = " held_weights { key: 'A' value: 0.5 }";
  const std::string b = " held_weights { key: 'B' value: 0.5 }";
  for (const std::string& weights : {a + b, b + a}) {
    const auto request = from_text<v1::RebalanceRequest>("assets: 'A' request_id: 'r'" + weights);
    EXPECT_EQ(identify("desk", request).fingerprint, 0x0eb10125cb8cf08bU);
  }
}

TEST(Messages, ARebalanceRequestKeepsUnsetFieldsApartFromZeros) {
  const service::DecisionRequest unset =
      from_message(from_text<v1::RebalanceRequest>("account {} beliefs { views {} }"));
  EXPECT_EQ(unset.as_of, std::nullopt);
  EXPECT_EQ(unset.max_price_age_days, std::nullopt);
  EXPECT_EQ(unset.rebalance.account.value().lot_shares, 1);
  EXPECT_EQ(unset.rebalance.beliefs.views.at(0).confidence, 0.5);
  EXPECT_EQ(unset.rebalance.mandate.min_weight, std::nullopt);

  const service::DecisionRequest zeros = from_message(from_text<v1::RebalanceRequest>(
      "max_price_age_days: 0 account { lot_shares: 0 } beliefs { views { confidence: 0 } } mandate { min_weight: 0 }"));
  EXPECT_EQ(zeros.max_price_age_days, 0);
  EXPECT_EQ(zeros.rebalance.account.value().lot_shares, 0);
  EXPECT_EQ(zeros.rebalance.beliefs.views.at(0).confidence, 0);
  EXPECT_EQ(zeros.rebalance.mandate.min_weight, 0);
  EXPECT_FAILS(from_message(from_text<v1::RebalanceRequest>("as_of: '2023-02-30'")), "INVALID_DATE", "as_of");
}

TEST(Messages, EachLimitOfAMandateReachesItsOwnField) {
  const auto limits = from_message(from_text<v1::Mandate>(
      "min_weight: 1 max_weight: 2 min_cash: 3 min_net: 4 max_net: 5 max_gross: 6 max_traded: 7 max_volatility: 8 "
      "max_tracking_error: 9 cost_bps: 10 no_trade_band: 11 do_not_buy: 'B' do_not_sell: 'S' frozen: 'F' "
      "benchmark { key: 'A' value: 12 } risk_budgets { key: 'A' value: 13 } "
      "assets { asset: 'A' min_weight: 14 max_weight: 15 cost_bps: 16 } "
      "groups { name: 'G' assets: 'A' relative_to: 'R' min_weight: 17 max_weight: 18 } relative_band: 19"));
  const auto& rule = limits.assets.at(0);
  const auto& group = limits.groups.at(0);
  const std::vector<std::optional<double>> numbers = {limits.min_weight,
                                                      limits.max_weight,
                                                      limits.min_cash,
                                                      limits.min_net,
                                                      limits.max_net,
                                                      limits.max_gross,
                                                      limits.max_traded,
                                                      limits.max_volatility,
                                                      limits.max_tracking_error,
                                                      limits.cost_bps,
                                                      limits.no_trade_band,
                                                      limits.benchmark.at("A"),
                                                      limits.risk_budgets.at("A"),
                                                      rule.min_weight,
                                                      rule.max_weight,
                                                      rule.cost_bps,
                                                      group.min_weight,
                                                      group.max_weight,
                                                      limits.relative_band};
  for (std::size_t i = 0; i < numbers.size(); ++i) EXPECT_EQ(numbers[i], static_cast<double>(i + 1));
  EXPECT_EQ(limits.do_not_buy.at(0) + limits.do_not_sell.at(0) + limits.frozen.at(0) + rule.asset + group.name +
                group.assets.at(0) + group.relative_to.at(0),
            "BSFAGAR");
}

TEST(Messages, ATuningRequestLosesNothingOnItsWayToStorage) {
  const auto request = from_text<v1::StartTuningRequest>(
      "training { algorithm: 'sac' until: '2020-01-31' assets: 'B' assets: 'A' seed: 7 settings { key: 'steps' value: "
      "'9' } "
      "name: 'mine' promote: true } ranges { key: 'batch' min: 8 max: 64 whole: true } trials: 5 parallel: 3");
  EXPECT_TRUE(MessageDifferencer::Equals(to_message(from_message(request)), request));
  const service::TuningRequest defaults = from_message(v1::StartTuningRequest());
  EXPECT_EQ(defaults.trials, 20);
  EXPECT_EQ(defaults.parallel, 4);
}

TEST(Messages, AFailureCarriesItsCodeReasonAndFields) {
  const auto error = Refused("STALE_PRICE", "too old").with("asset", "A").with("name", std::string(1000, 'x'));
  EXPECT_TRUE(MessageDifferencer::Equals(
      to_message(service::to_failure(error)),
      from_text<v1::Failure>("code: 9 reason: 'STALE_PRICE' message: 'too old' fields { key: 'asset' value: 'A' }")));
  const v1::Failure unknown = to_message(service::to_failure(std::runtime_error("broken\nbacktrace")));
  EXPECT_EQ(unknown.code(), GRPC_STATUS_INTERNAL);
  EXPECT_EQ(unknown.message(), "broken");
}

TEST(Messages, APieceOfASeriesNeedsColumnsOfOneLength) {
  const std::string dates = "asset: 'A' epoch_days: [-1, 19358] ";
  const auto series = from_message(from_text<v1::PriceSeries>(dates + "adjusted_closes: [1, 2] closes: [3, 4]"));
  EXPECT_THAT(series.rows, ElementsAre(testing::FieldsAre(day("1969-12-31"), 1, 3, testing::IsNan()),
                                       testing::FieldsAre(day("2023-01-01"), 2, 4, testing::IsNan())));
  EXPECT_EQ(series.price_only, std::nullopt);
  EXPECT_FAILS(from_message(from_text<v1::PriceSeries>(dates + "adjusted_closes: 1")), "INVALID_PRICE", "2 dates");
}

TEST(Messages, PageTokensLeadToTheNextPage) {
  const store::Page page = page_of(from_text<v1::ListJobsRequest>("page_size: 2 page_token: '9'"));
  EXPECT_EQ(page.before, 9);
  EXPECT_EQ(next_page_token(page, std::vector{8, 5}, std::identity()), "5");
  EXPECT_EQ(next_page_token(page, std::vector{8}, std::identity()), "");
  EXPECT_EQ(page_size(0), 100);
  EXPECT_EQ(page_size(5000), 1000);
  EXPECT_FAILS(page_of(from_text<v1::ListJobsRequest>("page_token: '99999999999999999999'")), "INVALID_ARGUMENT",
               "page_token");

  const service::PriceQuery query =
      from_message(from_text<v1::GetPricesRequest>("price_revision: 1 page_token: '3:40'"));
  EXPECT_EQ(query.revision, 3);
  EXPECT_EQ(query.first_series, 40U);
}

TEST(Gauges, AgesAreInSecondsAndWhatIsUnknownIsLeftOut) {
  const service::Status status{.prices = {.last_date = day("2023-12-29"), .quarantined_in_use = {"A", "B"}},
                               .models = {{"nsrdmm", 1, day("2023-12-31")}}};
  std::map<std::string, double> values;
  for (const Gauge& gauge : status_gauges(status, day("2024-01-01"))) values[gauge.name] = gauge.value;
  EXPECT_EQ(values.at("ballast_price_age_seconds"), 3 * 86'400);
  EXPECT_EQ(values.at("ballast_model_age_seconds"), 86'400);
  EXPECT_EQ(values.at("ballast_held_assets_in_use"), 2);
  EXPECT_EQ(values.at("ballast_rebalance_age_seconds"), 0);
  EXPECT_FALSE(values.contains("ballast_regime_stress"));
}

}  // namespace
}  // namespace ballast::server
