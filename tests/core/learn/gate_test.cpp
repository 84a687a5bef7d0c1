#include "core/evaluate/gate.h"

#include <gmock/gmock.h>

#include "core/forecast/estimators.h"
#include "core/learn/shared_months.h"
#include "tests/support/models.h"
#include "tests/support/scramble.h"

namespace ballast::test {
namespace {

using evaluate::GateVerdict;
using market::PriceHistory;
using strategy::ModelHandle;
using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

Date until() {
  return day("2023-12-29");
}

std::vector<std::string> failed(const GateVerdict& verdict) {
  std::vector<std::string> names;
  for (const evaluate::GateCheck& check : verdict.checks) {
    if (!check.passed) names.push_back(check.name);
  }
  return names;
}

std::string finding(const GateVerdict& verdict, const std::string& name) {
  const auto found = std::ranges::find(verdict.checks, name, &evaluate::GateCheck::name);
  return found == verdict.checks.end() ? "no such check" : found->finding;
}

/// `history` with its first `count` assets changed by `edit`.
PriceHistory with_first(const PriceHistory& history, int count, const std::function<void(market::Change&)>& edit) {
  std::vector<market::Change> changes;
  for (const auto& [name, series] : history.series()) {
    changes.push_back({.info = series->info(), .rows = rows_of(history, name)});
    if (std::ssize(changes) <= count) edit(changes.back());
  }
  return PriceHistory().with(1, std::move(changes));
}

PriceHistory ending(const PriceHistory& history, int count, const char* last) {
  return with_first(history, count, [&](market::Change& series) {
    std::erase_if(series.rows, [&](const market::Row& row) { return row.date > day(last); });
  });
}

std::string shared_until(const PriceHistory& history, const char* asked = "2023-12-29") {
  return to_string(learn::shared_until(history.all_assets(market::Frequency::daily), day(asked)));
}

TEST(SharedMonths, EndWhereTheAssetsDoWhateverAFewGoOnTo) {
  EXPECT_EQ(shared_until(small_market()), "2023-12-29");
  EXPECT_EQ(shared_until(small_market(), "2022-12-31"), "2022-12-31");
  EXPECT_EQ(shared_until(small_market(), "2022-12-14"), "2022-12-14");
  EXPECT_EQ(shared_until(ending(small_market(), 11, "2023-11-30")), "2023-11-30");
  EXPECT_EQ(shared_until(ending(small_market(), 11, "2023-12-08")), "2023-12-08");
  EXPECT_EQ(shared_until(ending(small_market(), 9, "2020-06-30")), "2020-06-30");
  // A third of the market is out of date, which is more than delistings explain.
  EXPECT_EQ(shared_until(ending(small_market(), 4, "2023-09-29")), "2023-09-29");
}

TEST(SharedMonths, GoOnPastDelistings) {
  EXPECT_EQ(shared_until(ending(small_market(), 2, "2023-09-29")), "2023-12-29");
  EXPECT_EQ(shared_until(ending(small_market(), 5, "2019-09-30")), "2023-12-29");
  const PriceHistory broad = market::simulate({.assets = 90, .years = 4, .first_year = 2020}).history;
  EXPECT_EQ(shared_until(ending(broad, 60, "2021-06-30")), "2023-12-29");
  EXPECT_EQ(shared_until(ending(broad, 61, "2021-06-30")), "2021-06-30");
}

/// The default estimator's forecast, changed by a function.
class DistortedModel final : public learn::WorldModel {
 public:
  explicit DistortedModel(std::function<Matrix(const Matrix&)> distort) : distort_(std::move(distort)) {}
  [[nodiscard]] forecast::Forecast forecast(const market::MarketView& view) const override {
    return {forecast::RiskModel(distort_(forecast::estimator("auto")->forecast(view).risk.dense()))};
  }
  [[nodiscard]] learn::Scenarios simulate(const market::MarketView& /*view*/, const Vector& /*weights*/,
                                          const learn::ScenarioOptions& /*options*/) const override {
    throw Refused("NO_SCENARIOS", "the gate draws none");
  }

 private:
  std::function<Matrix(const Matrix&)> distort_;
};

ModelHandle distorted(std::function<Matrix(const Matrix&)> distort, Date last_seen = until()) {
  return {7, "nsrdmm", "nsrdmm", last_seen, std::make_shared<DistortedModel>(std::move(distort))};
}

ModelHandle scaled(double factor, Date last_seen = until()) {
  return distorted([=](const Matrix& covariance) -> Matrix { return factor * covariance; }, last_seen);
}

/// Ten assets, which make one portfolio.
const PriceHistory& ten_assets() {
  static const PriceHistory history = market::simulate({.assets = 10, .years = 5, .first_year = 2019}).history;
  return history;
}

GateVerdict judge(const ModelHandle& candidate, const PriceHistory& history = ten_assets(),
                  const std::optional<ModelHandle>& serving = std::nullopt) {
  return evaluate::judge_held_out(candidate, {task_on(history, until()), history, serving});
}

TEST(Gate, FailsAForecastOfTheWrongSizeOrShape) {
  const GateVerdict sound = judge(scaled(0.999), ten_assets(), scaled(1));
  EXPECT_THAT(failed(sound), IsEmpty());
  EXPECT_THAT(finding(sound, "likelihood against the serving model"), HasSubstr("+0.0000"));
  EXPECT_THAT(failed(judge(scaled(0.2))), Contains("calibration"));
  EXPECT_THAT(failed(judge(scaled(5))), Contains("calibration"));
  const ModelHandle reversed = distorted([](const Matrix& covariance) -> Matrix { return covariance.reverse(); });
  EXPECT_THAT(
      failed(judge(reversed, ten_assets(), scaled(1))),
      AllOf(Contains("likelihood against the default estimator"), Contains("likelihood against the serving model")));
}

TEST(Gate, FailsAModelThatHidesBehindTheDefaultEstimator) {
  EXPECT_THAT(failed(judge(scaled(1))), ElementsAre("learned forecasts"));
}

TEST(Gate, GivesTheSameVerdictWhenOneAssetHasAFurtherMonth) {
  const auto findings = [](const PriceHistory& history) {
    std::vector<std::string> all;
    for (const evaluate::GateCheck& check : judge(scaled(5), history).checks) all.push_back(check.finding);
    return all;
  };
  const std::vector<std::string> before = findings(ending(ten_assets(), 10, "2023-11-30"));
  EXPECT_EQ(before.front(), "10 of the 10 assets last through the months from 2022-12-01 to 2023-11-30");
  EXPECT_EQ(findings(ending(ten_assets(), 9, "2023-11-30")), before);
}

TEST(Gate, FailsOnTooLittleEvidence) {
  const PriceHistory four = market::simulate({.assets = 4, .years = 5, .first_year = 2019}).history;
  EXPECT_THAT(failed(judge(scaled(0.999), four)), ElementsAre("held-out data"));
  const PriceHistory gaps = with_first(small_market(), 6, [](market::Change& series) {
    std::erase_if(series.rows, [](const market::Row& row) { return month_end(row.date) == day("2022-06-30"); });
  });
  const GateVerdict verdict = judge(scaled(0.999), gaps);
  EXPECT_THAT(failed(verdict), ElementsAre("held-out data"));
  EXPECT_THAT(finding(verdict, "held-out data"), AllOf(HasSubstr("6 of the 12"), HasSubstr("7 are needed")));
}

TEST(Gate, FailsACheckThatCannotBeRunButStopsWithItsJob) {
  const ModelHandle refusing = distorted([](const Matrix&) -> Matrix { throw Refused("STALE_PRICE", "VIX is stale"); });
  const GateVerdict verdict = judge(scaled(0.999), ten_assets(), refusing);
  EXPECT_THAT(failed(verdict), ElementsAre("likelihood against the serving model"));
  EXPECT_THAT(finding(verdict, "likelihood against the serving model"),
              AllOf(HasSubstr("VIX is stale"), HasSubstr("by force")));
  EXPECT_THAT(failed(judge(refusing)), ElementsAre("learned forecasts", "decisions"));
  EXPECT_THAT(finding(judge(scaled(NAN)), "learned forecasts"), HasSubstr("not a number"));
  EXPECT_FAILS(judge(distorted([](const Matrix&) -> Matrix { throw Interrupted("LEASE_LOST", "lost"); })),
               "LEASE_LOST");
}

TEST(Gate, FailsAModelThatCannotBeComparedFairlyWithTheServingOne) {
  ModelHandle other_kind = scaled(1);
  other_kind.algorithm = "sac";
  for (const ModelHandle& serving : {scaled(1, day("2024-01-31")), ModelHandle{.id = 7}, other_kind}) {
    EXPECT_THAT(failed(judge(scaled(0.999), ten_assets(), serving)), ElementsAre("comparison with the serving model"));
  }
  EXPECT_THAT(failed(judge(scaled(0.999), ten_assets(), scaled(1, day("2024-01-15")))), IsEmpty());
}

class FixedPolicy final : public learn::Policy {
 public:
  explicit FixedPolicy(std::function<Vector(const market::MarketView&)> weights) : weights_(std::move(weights)) {}
  [[nodiscard]] learn::Proposal propose(forecast::ForecastCache& market, const Vector& /*held*/) const override {
    const Vector weights = weights_(market.view());
    return {weights / weights.sum(), std::nullopt};
  }
  [[nodiscard]] int assets() const override { return 10; }

 private:
  std::function<Vector(const market::MarketView&)> weights_;
};

ModelHandle policy(std::function<Vector(const market::MarketView&)> weights) {
  return {7, "sac", "sac", until(), std::make_shared<FixedPolicy>(std::move(weights))};
}

TEST(Gate, FailsAPolicyThatChurnsAndConcentrates) {
  const auto one_at_a_time = [](const market::MarketView& view) -> Vector {
    return Vector::Unit(10, day_number(view.as_of()) / 30 % 10);
  };
  EXPECT_THAT(failed(judge(policy(one_at_a_time))), AllOf(Contains("trading"), Contains("concentration")));
}

TEST(Gate, JudgesConcentrationOnFundsByWeightOrRisk) {
  // The first fund has a thirtieth of the others' volatility, so equal risks put most of the money in it.
  const PriceHistory funds = with_first(ten_assets(), 1, [](market::Change& series) {
    for (market::Row& row : series.rows) row.adjusted = std::pow(row.adjusted, 0.03);
  });
  EXPECT_THAT(failed(judge(scaled(0.999), funds)), IsEmpty());
  const auto inverse_volatility = [](const market::MarketView& view) -> Vector {
    return forecast::estimator("auto")->forecast(view).risk.variances().array().rsqrt();
  };
  EXPECT_THAT(failed(judge(policy(inverse_volatility), funds)), Not(Contains("concentration")));
  EXPECT_THAT(failed(judge(policy([](const auto&) -> Vector { return Vector::Ones(10); }), funds)), IsEmpty());
  for (const int fund : {0, 1}) {
    const ModelHandle single = policy([=](const auto&) -> Vector { return Vector::Unit(10, fund); });
    EXPECT_THAT(failed(judge(single, funds)), Contains("concentration")) << fund;
  }
}

TEST(Gate, FailsAPolicyThatEarnsClearlyLessThanTheAlternatives) {
  const PriceHistory falling = with_first(ten_assets(), 5, [](market::Change& series) {
    for (market::Row& row : series.rows) row.adjusted *= std::exp(-0.004 * (row.date - day("2019-01-01")).count());
  });
  const ModelHandle losers = policy([](const auto&) { return vector_of({1, 1, 1, 1, 1, 0, 0, 0, 0, 0}); });
  const ModelHandle winners = policy([](const auto&) { return vector_of({0, 0, 0, 0, 0, 1, 1, 1, 1, 1}); });
  EXPECT_THAT(failed(judge(losers, falling, winners)),
              ElementsAre("net performance", "net performance against the serving model"));
  EXPECT_THAT(failed(judge(winners, falling, losers)), IsEmpty());
}

class GateOfRuns : public ::testing::Test {
 protected:
  GateOfRuns() { learn::prepare_runtime("cpu", 1); }

  const learn::TrainingTask task_ = task_on(ten_assets(), until());
  const evaluate::GateContext context_{task_, ten_assets()};
};

TEST_F(GateOfRuns, PassesASoundModelAndNoScrambleOfItWithNoneServing) {
  const RecordedRun run("nsrdmm", {{"steps", "40"}}, task_);
  EXPECT_THAT(failed(run.judge(context_)), IsEmpty());
  Random random(1);
  for (const std::string_view how : kScrambles) {
    EXPECT_THAT(failed(run.judge_scrambled(how, random, context_)),
                Contains(how == "not finite" ? "checkpoint" : "validation score"))
        << how;
  }
}

TEST_F(GateOfRuns, FailsADivergedRunWhicheverModelItKeeps) {
  for (const char* keep : {"best", "last"}) {
    const RecordedRun run("nsrdmm", {{"steps", "20"}, {"learning_rate", "0.5"}, {"keep", keep}}, task_);
    EXPECT_THAT(failed(run.judge(context_)), Contains("convergence")) << keep;
  }
}

TEST(GateOfLearners, WorksOutEachOnesValidationScoreAgainAndSoFindsItsScrambles) {
  learn::prepare_runtime("cpu", 1);
  const PriceHistory history = market::simulate({.assets = 5, .years = 7, .first_year = 2017}).history;
  const learn::TrainingTask task = task_on(history, until());
  for (const std::string& name : learn::algorithm_names()) {
    SettingMap settings = {{"steps", "40"}, {"keep", "best"}};
    if (name != "nsrdmm") settings["assets"] = "5";
    if (learn::complete_settings(name, {}).contains("prefill")) settings["prefill"] = "20";
    const RecordedRun run(name, settings, task);
    EXPECT_THAT(failed(run.judge({task, history})), Not(Contains("validation score"))) << name;
    Random random(1);
    EXPECT_THAT(failed(run.judge_scrambled("triple noise", random, {task, history})), Contains("validation score"))
        << name;
  }
}

}  // namespace
}  // namespace ballast::test
