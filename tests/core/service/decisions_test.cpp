#include "core/service/decisions.h"

#include <gmock/gmock.h>

#include "core/service/batch.h"
#include "core/service/benchmarks.h"
#include "core/service/dashboards.h"
#include "core/service/performance.h"
#include "core/service/price_amendments.h"
#include "core/service/replay.h"
#include "core/service/status.h"
#include "server/api/decision_messages.h"
#include "server/common/convert.h"
#include "tests/support/service.h"

namespace ballast::service {
namespace {

using test::day;
using testing::ElementsAre;

class Decisions : public test::ServiceTest {
 protected:
  Decisions() {
    import_market();
    request.add_assets("SIM02");
    request.add_assets("SIM01");
    request.set_strategy("equal-weight");
  }

  v1::RebalanceResponse rebalance() {
    return server::to_message(decide(context, server::decision_call("desk", request)));
  }

  v1::RebalanceRequest request;
};

TEST_F(Decisions, TheStoredRequestHasItsDefaultsAndTheStoredReplyIsTheOneReturned) {
  request.mutable_account()->set_cash(1e6);
  const v1::RebalanceResponse reply = rebalance();
  ASSERT_EQ(reply.positions_size(), 2);
  EXPECT_EQ(reply.positions(0).asset(), "SIM02");
  EXPECT_NEAR(reply.positions(0).weight(), 0.5, 1e-9);
  EXPECT_EQ(reply.price_date(), "2023-12-29");
  const std::string& id = reply.decision_id();
  ASSERT_EQ(reply.orders_size(), 2);
  EXPECT_EQ(reply.orders(1).order_id(), id.substr(0, 8) + id.substr(9, 4) + id.substr(14, 4) + "-2");

  const store::DecisionRecord record = get_decision(context, id);
  request.set_as_of("2024-01-01");
  request.set_max_price_age_days(4);
  request.mutable_account()->set_lot_shares(1);
  EXPECT_EQ(record.request, request.SerializeAsString());
  EXPECT_EQ(record.reply, reply.SerializeAsString());
  EXPECT_EQ(record.price_date, day("2023-12-29"));
  EXPECT_EQ(record.caller, "desk");
  EXPECT_EQ(record.build, "test build");
}

TEST_F(Decisions, WithNoModelTheDefaultHasLearningOffAndIsStoredAsThat) {
  request.clear_strategy();
  request.set_fallback_strategy("equal-weight");
  const v1::RebalanceResponse reply = rebalance();
  EXPECT_THAT(reply.notes(), ElementsAre("No model is serving, so this is the default strategy with learning off."));
  EXPECT_EQ(reply.strategy(), "nsrdmm:max_cut=0.4,risk=auto,risk_aversion=5,speed=0.3,tilt=0");
  EXPECT_EQ(reply.fallback_reason(), "");
  EXPECT_NEAR(reply.positions(0).risk_contribution(), 0.5, 1e-9);
  EXPECT_EQ(server::to_message(get_decision(context, reply.decision_id())).request().strategy(), "nsrdmm:risk=auto");
}

TEST_F(Decisions, NsrdmmByNameNeedsAModelAndTheErrorSaysWhich) {
  request.set_strategy("nsrdmm");
  try {
    rebalance();
    FAIL() << "nothing was thrown";
  } catch (const Refused& error) {
    EXPECT_STREQ(error.reason(), "NO_MODEL");
    EXPECT_EQ(error.fields(), (ErrorFields{{"algorithm", "nsrdmm"}, {"name", "nsrdmm"}}));
  }
}

TEST_F(Decisions, ARetryGetsItsStoredReplyWhileTheServerHasNoMemoryFree) {
  request.set_request_id("january");
  const v1::RebalanceResponse first = rebalance();
  const Quota::Reservation everything = megabytes.reserve(kMegabytes);
  EXPECT_EQ(rebalance().SerializeAsString(), first.SerializeAsString());
  request.set_request_id("february");
  EXPECT_FAILS(rebalance(), "OVERLOADED");
  EXPECT_EQ(sql("SELECT count(*) FROM decisions"), "1");
}

TEST_F(Decisions, APreviewIsNeitherRecordedNorMatchedWithAnEarlierCall) {
  request.set_request_id("january");
  rebalance();
  request.set_preview(true);
  EXPECT_EQ(rebalance().decision_id(), "");
  EXPECT_EQ(sql("SELECT count(*) FROM decisions"), "1");
}

TEST_F(Decisions, ADecisionIsMadeAgainIfThePricesChangeBeforeItIsCommitted) {
  DecisionCall racing = server::decision_call("desk", request);
  int attempts = 0;
  racing.encode_request = [&, encode = racing.encode_request](const auto& with_defaults) {
    if (++attempts == 1) std::ignore = rename_asset(context, {"ops"}, "SIM03", "OTHER");
    return encode(with_defaults);
  };
  EXPECT_EQ(server::to_message(decide(context, std::move(racing))).price_revision(), 2);
  EXPECT_EQ(attempts, 2);
  EXPECT_EQ(sql("SELECT string_agg(revision::text, ' ') FROM decisions"), "2");
}

TEST_F(Decisions, APortfolioHasOneStandingDecisionForADate) {
  request.set_portfolio("pension");
  const std::string first = rebalance().decision_id();
  EXPECT_FAILS(rebalance(), "ALREADY_DECIDED", first);
  request.set_supersedes(first);
  const std::string second = rebalance().decision_id();
  EXPECT_EQ(get_decision(context, first).superseded_by, second);
  const auto has_id = [](const std::string& id) { return testing::Field(&store::DecisionRecord::id, id); };
  EXPECT_THAT(list_decisions(context, "pension", {}), ElementsAre(has_id(second), has_id(first)));
  EXPECT_EQ(get_performance(context, "pension").allocations.simulated.size(), 1U);
}

TEST_F(Decisions, ARetryOfASupersededDecisionIsTheFirstAnswerAndNamesItsSuccessor) {
  request.set_portfolio("pension");
  request.set_request_id("first");
  const v1::RebalanceRequest original = request;
  v1::RebalanceResponse first = rebalance();
  EXPECT_EQ(rebalance().superseded_by(), "");
  request.set_request_id("second");
  request.set_supersedes(first.decision_id());
  first.set_superseded_by(rebalance().decision_id());
  EXPECT_EQ(rebalance().superseded_by(), "");
  request = original;
  EXPECT_EQ(rebalance().SerializeAsString(), first.SerializeAsString());
}

TEST_F(Decisions, ABenchmarkMemberThatIsOnlyTrackedIsCountedAndListedLastButIsNotAllocated) {
  request.clear_assets();
  request.add_assets("SIM03");
  request.add_assets("SIM02");
  request.mutable_mandate()->mutable_benchmark()->insert({{"SIM01", 0.5}, {"SIM02", 0.5}});
  request.set_portfolio("pension");
  EXPECT_EQ(asset_count(server::from_message(request).rebalance), 3U);
  const v1::RebalanceResponse reply = rebalance();
  ASSERT_EQ(reply.positions_size(), 3);
  EXPECT_EQ(reply.positions(2).asset(), "SIM01");
  EXPECT_EQ(reply.positions(2).weight(), 0);
  EXPECT_EQ(sql("SELECT assets::text FROM allocations"), "{SIM03,SIM02}");
  EXPECT_TRUE(replay_decision(context, reply.decision_id()).identical);
}

TEST_F(Decisions, AnAssetWithOnlyAQuoteIsRecordedAndIsTrackedAsCash) {
  request.Clear();
  request.mutable_target()->insert({{"SIM01", 0.5}, {"NEW", 0.5}});
  request.mutable_account()->set_cash(1e6);
  request.mutable_account()->mutable_quotes()->insert({{"SIM01", 100.0}, {"NEW", 10.0}});
  request.mutable_account()->add_confirmed_assets("SIM01");
  request.set_portfolio("pension");
  request.set_as_of("2023-06-30");
  const v1::RebalanceResponse reply = rebalance();
  EXPECT_THAT(reply.strategy(), testing::StartsWith("target"));
  EXPECT_TRUE(reply.risk_unknown());
  EXPECT_EQ(reply.positions(0).shares_after(), 50'000);
  EXPECT_TRUE(replay_decision(context, reply.decision_id()).identical);

  const market::SeriesPtr series = test::small_market().get("SIM01");
  const double growth = series->rows().back().adjusted / series->last_row(day("2023-06-30")).value().adjusted;
  const evaluate::Track track = get_performance(context, "pension").simulated;
  EXPECT_NEAR(track.own.total_return, (growth - 1) / 2, 1e-9);
  EXPECT_TRUE(std::isnan(track.forecast_volatility));
  EXPECT_TRUE(refresh_some_tracks(context, *catalog.current()));
  EXPECT_EQ(get_status(context).overview.portfolios.at(0).name, "pension");
}

TEST_F(Decisions, ABatchNumbersItsRequestIdsAndOneBadAccountFailsAlone) {
  std::vector<std::string> outcomes(3);
  const Batch batch{
      .request_id = "run",
      .accounts = outcomes.size(),
      .read =
          [&](std::size_t account, const std::string& request_id) {
            v1::RebalanceRequest message = request;
            message.set_request_id(request_id);
            if (account == 1) message.add_assets("MISSING");
            return server::decision_call("desk", message);
          },
      .on_decision = [&](std::size_t account, const DecisionReply&) { outcomes[account] = "decided"; },
      .on_failure = [&](std::size_t account, const Failure& failure) { outcomes[account] = failure.reason; }};
  decide_batch(context, batch);
  decide_batch(context, batch);
  EXPECT_THAT(outcomes, ElementsAre("decided", "UNKNOWN_ASSET", "decided"));
  EXPECT_EQ(sql("SELECT string_agg(request_id, ' ' ORDER BY request_id) FROM requests"), "run/0 run/2");
  EXPECT_EQ(sql("SELECT count(*) FROM decisions"), "2");
}

TEST_F(Decisions, AReplayUsesTheRecordedRevisionAndFallbackAndMeasuresADifference) {
  request.set_strategy("nsrdmm");
  request.set_fallback_strategy("min-variance");
  request.mutable_account()->set_cash(1e6);
  v1::RebalanceResponse reply = rebalance();
  std::ignore = rename_asset(context, {"ops"}, "SIM01", "OTHER");
  EXPECT_TRUE(replay_decision(context, reply.decision_id()).identical);

  const auto replay_against = [&](const v1::RebalanceResponse& recorded) {
    std::string hex;
    for (const unsigned char byte : recorded.SerializeAsString()) hex += std::format("{:02x}", byte);
    sql("UPDATE decisions SET reply = decode('" + hex + "', 'hex')");
    return replay_decision(context, reply.decision_id());
  };
  reply.mutable_orders(0)->set_shares(reply.orders(0).shares() + 1);
  EXPECT_FALSE(replay_against(reply).identical);
  reply.mutable_positions(0)->set_weight(reply.positions(0).weight() + 0.125);
  EXPECT_NEAR(replay_against(reply).max_weight_difference, 0.125, 1e-15);
}

TEST_F(Decisions, EachBenchmarkEqualsItsOwnDecisionAndABadRequestFailsTheCall) {
  const auto allocations = benchmark_allocations(context, server::from_message(request), "ledoit-wolf");
  ASSERT_EQ(allocations.size(), strategy::benchmark_names().size());
  EXPECT_EQ(sql("SELECT count(*) FROM decisions"), "0");
  request.set_preview(true);
  for (const BenchmarkAllocation& allocation : allocations) {
    request.set_strategy(allocation.strategy + ":risk=ledoit-wolf");
    v1::RebalanceResponse unexplained = rebalance();
    unexplained.clear_explanation();
    unexplained.clear_regime();
    for (v1::Position& position : *unexplained.mutable_positions()) position.clear_change();
    EXPECT_EQ(server::to_message(allocation).decision().SerializeAsString(), unexplained.SerializeAsString())
        << allocation.strategy;
  }
  request.add_assets("MISSING");
  EXPECT_FAILS(benchmark_allocations(context, server::from_message(request), ""), "UNKNOWN_ASSET");
}

TEST_F(Decisions, PerformanceIsTheGrowthOfTheDecidedWeightsAndReachesTheDashboards) {
  EXPECT_FAILS(get_performance(context, "pension"), "UNKNOWN_PORTFOLIO");
  request.set_portfolio("pension");
  request.set_as_of("2023-06-30");
  rebalance();
  double growth = 0;
  for (const std::string& asset : request.assets()) {
    const market::SeriesPtr series = test::small_market().get(asset);
    growth += 0.5 * series->rows().back().adjusted / series->last_row(day("2023-06-30")).value().adjusted;
  }
  const Performance performance = get_performance(context, "pension");
  EXPECT_TRUE(performance.live.points.empty());
  EXPECT_NEAR(performance.simulated.own.total_return, growth - 1, 1e-9);

  EXPECT_TRUE(refresh_some_tracks(context, *catalog.current()));
  EXPECT_FALSE(refresh_some_tracks(context, *catalog.current()));
  EXPECT_NEAR(std::stod(sql("SELECT points -> -1 ->> 'growth' FROM tracks WHERE simulated")), growth, 1e-6);
}

}  // namespace
}  // namespace ballast::service
