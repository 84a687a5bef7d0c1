// Learners on simulated markets whose truth is known. Every score is on months after the training's.

#include <gmock/gmock.h>

#include "core/base/random.h"
#include "core/evaluate/scores.h"
#include "core/forecast/estimators.h"
#include "core/strategy/scenarios.h"
#include "tests/support/models.h"

namespace ballast::test {
namespace {

using evaluate::Verdict;
using market::PriceHistory;

Date until() {
  return day("2013-12-31");
}

PriceHistory with_signal(double signal) {
  return market::simulate({.assets = 60,
                           .years = 24,
                           .first_year = 2000,
                           .annual_return = 0.05,
                           .stress_volatility = 1,
                           .signal = signal})
      .history;
}

const market::Simulation& two_regimes() {
  static const market::Simulation simulation = market::simulate({.assets = 40,
                                                                 .years = 40,
                                                                 .first_year = 1984,
                                                                 .seed = 3,
                                                                 .stress_volatility = 3,
                                                                 .calm_months = 36,
                                                                 .stressed_months = 30,
                                                                 .volatility_feedback = 0.02});
  return simulation;
}

evaluate::Comparison out_of_sample(const std::string& algorithm, const SettingMap& settings,
                                   const PriceHistory& history, const std::string& text = {}) {
  const auto model = handle_of(trained(algorithm, settings, task_on(history, until())).model, until());
  const evaluate::BacktestPlan plan = evaluate::plan_backtest({.strategies = {text.empty() ? algorithm : text},
                                                               .random_count = 20,
                                                               .random_size = 3,
                                                               .from = day("2014-01-01"),
                                                               .to = day("2023-12-31")},
                                                              history);
  return score(plan, walk_forward(plan, {.models = [&](Date) { return only(model); }})).front().against_equal_weight;
}

SettingMap quick_paper() {
  return {{"assets", "3"}, {"steps", "2500"}, {"samples", "2"}, {"learning_rate", "0.001"}, {"model_stop", "0.8"}};
}

class PlantedSignal : public ::testing::TestWithParam<std::string> {};

TEST_P(PlantedSignal, IsExploited) {
  const std::string& algorithm = GetParam();
  SettingMap settings = {{"assets", "3"}};
  if (algorithm == "nsrdmm") settings = {{"steps", "300"}};
  if (algorithm == "nsrdmm-paper") settings = quick_paper();
  if (algorithm == "ddpg" || algorithm == "sac") settings["steps"] = "4000";
  if (algorithm == "reinforce" || algorithm == "actor-critic") settings["steps"] = "1000";
  // With so strong a signal, a modest goal is soon met and the rest of its year is spent in cash.
  std::string text = algorithm == "emv" ? "emv:target_return=1" : algorithm;
  if (algorithm == "nsrdmm") text = "nsrdmm:tilt=1";
  const evaluate::Comparison result = out_of_sample(algorithm, settings, with_signal(0.6), text);
  EXPECT_EQ(result.verdict, Verdict::better) << result.summary;
  // These two can only pick one of a few diversified portfolios.
  const bool chooses = algorithm == "dqn" || algorithm == "q-learning";
  EXPECT_GT(result.gap.difference, chooses ? 0.1 : 0.3);
}

INSTANTIATE_TEST_SUITE_P(All, PlantedSignal, ::testing::ValuesIn(learn::algorithm_names()),
                         [](const auto& one) { return identifier(one.param); });

SettingMap quick_paper_with(SettingMap settings) {
  settings.merge(quick_paper());
  return settings;
}

TEST(Planted, SignalIsExploitedWithSimulatedDataAndWithAttention) {
  const PriceHistory history = with_signal(0.6);
  for (const SettingMap& proposal : {SettingMap{{"data", "simulated"}}, SettingMap{{"summary", "attention"}}}) {
    const evaluate::Comparison result = out_of_sample("nsrdmm-paper", quick_paper_with(proposal), history);
    EXPECT_EQ(result.verdict, Verdict::better) << proposal.begin()->second << ": " << result.summary;
    EXPECT_GT(result.gap.difference, 0.3) << proposal.begin()->second;
  }
}

TEST(Planted, NoiseGivesNoAgentAnEdge) {
  const PriceHistory history = with_signal(0);
  for (const char* algorithm : {"ddpg", "sac"}) {
    const evaluate::Comparison result = out_of_sample(algorithm, {{"assets", "3"}, {"steps", "4000"}}, history);
    EXPECT_NE(result.verdict, Verdict::better) << algorithm << ": " << result.summary;
  }
}

TEST(Planted, TiltIsAnnouncedAndIsOffByDefault) {
  const PriceHistory history = with_signal(0.6);
  const auto model = only(handle_of(trained("nsrdmm", {{"steps", "300"}}, task_on(history, until())).model, until()));
  strategy::RebalanceRequest request{
      .assets = first_names(10), .as_of = day("2015-06-30"), .strategy = "nsrdmm:tilt=1"};
  EXPECT_THAT(strategy::rebalance(request, history, model).notes, ::testing::Contains(::testing::HasSubstr("tilt=0")));
  request.strategy = "nsrdmm";
  EXPECT_TRUE(near(strategy::rebalance(request, history, model).risk_contributions, Vector::Constant(10, 0.1), 1e-9));
}

TEST(Planted, NoiseLeavesNsrdmmNoTilt) {
  EXPECT_EQ(
      trained("nsrdmm", {{"steps", "100"}}, task_on(with_signal(0), until())).model.tensor("tilt_share").values[0], 0);
}

/// How often the nearer of the two regimes' mean latents, taken from the training months, names a later month's regime.
/// Months within a year of a switch are left out, since the latent is read from the twelve before.
double latent_accuracy(const strategy::ModelHandle& model) {
  const market::Simulation& simulation = two_regimes();
  std::array<std::vector<std::pair<Vector, bool>>, 2> months;  // in training, and later
  for (auto t = std::ptrdiff_t{600}; t < std::ssize(simulation.dates); t += 21) {
    const auto year = std::ranges::subrange(simulation.stressed.begin() + t - 252, simulation.stressed.begin() + t + 1);
    if (std::ranges::count(year, true) % 253 != 0) continue;
    const strategy::RebalanceRequest request{
        .assets = first_names(3), .as_of = simulation.dates[t], .strategy = model.algorithm, .in_sample = true};
    const auto regime = strategy::rebalance(request, simulation.history, only(model)).regime;
    months[request.as_of > model.last_seen ? 1 : 0].emplace_back(vector_of(regime.value().mean),
                                                                 simulation.stressed[t]);
  }
  const auto centre = [&](bool stressed) {
    Vector sum = Vector::Zero(months[0].front().first.size());
    for (const auto& [latent, truth] : months[0]) sum += truth == stressed ? latent : 0 * latent;
    return Vector(sum / std::ranges::count(months[0], stressed, &std::pair<Vector, bool>::second));
  };
  const auto stressed = std::ranges::count(months[1], true, &std::pair<Vector, bool>::second);
  EXPECT_TRUE(stressed > 15 && std::ssize(months[1]) - stressed > 15) << "the later months need both regimes";
  const auto right = std::ranges::count_if(
      months[1], [&, calm_centre = centre(false), stressed_centre = centre(true)](const auto& month) {
        return ((month.first - stressed_centre).norm() < (month.first - calm_centre).norm()) == month.second;
      });
  return static_cast<double>(right) / static_cast<double>(months[1].size());
}

const learn::Checkpoint& sound_model() {
  static const learn::Checkpoint model =
      trained("nsrdmm", {{"steps", "1000"}}, task_on(two_regimes().history, day("2007-12-31"))).model;
  return model;
}

strategy::ModelHandle sound_handle() {
  return handle_of(sound_model(), day("2007-12-31"));
}

TEST(Planted, RegimesAreSeparatedByTheLatent) {
  const Date end = day("2007-12-31");
  EXPECT_GT(latent_accuracy(
                handle_of(trained("nsrdmm-paper", quick_paper(), task_on(two_regimes().history, end)).model, end)),
            0.9);
  EXPECT_GT(latent_accuracy(sound_handle()), 0.8);  // its latent is of one month, and less steady
}

// The policy can read a trend without the summary, but the latent comes from the summary alone.
TEST(Planted, RegimesAreSeparatedByTheTransformersLatent) {
  const Date end = day("2007-12-31");
  const SettingMap settings = quick_paper_with({{"summary", "attention"}, {"data", "simulated"}, {"steps", "1200"}});
  const double accuracy =
      latent_accuracy(handle_of(trained("nsrdmm-paper", settings, task_on(two_regimes().history, end)).model, end));
  EXPECT_GT(accuracy, 0.9);
}

TEST(Paper, TrainsUnderEveryObjectiveOutputDecoderAndProposal) {
  std::vector<SettingMap> variants = {{{"objective", "sharpe"}},
                                      {{"objective", "clipped-sharpe"}},
                                      {{"objective", "least-variance"}},
                                      {{"momentum", "false"}},
                                      {{"exploration", "decaying"}},
                                      {{"latent", "false"}},
                                      {{"output", "market-neutral"}, {"leverage", "1.6"}}};
  // Each again with both of the thesis's proposals, and then the original with neither, one and both.
  for (SettingMap settings : std::vector(variants)) {
    settings.insert({{"data", "simulated"}, {"summary", "attention"}});
    variants.push_back(settings);
  }
  for (const char* data : {"real", "simulated"}) {
    for (const char* summary : {"gru", "attention"}) variants.push_back({{"data", data}, {"summary", summary}});
  }
  std::set<double> first_weights;
  for (SettingMap settings : variants) {
    settings.insert({{"assets", "3"}, {"steps", "40"}, {"prefill", "10"}, {"samples", "2"}, {"keep", "last"}});
    const auto model = handle_of(trained("nsrdmm-paper", settings, task_on(small_market(), day("2022-12-31"))).model,
                                 day("2022-12-31"));
    const Vector weights =
        strategy::rebalance({.assets = first_names(3), .as_of = day("2023-06-30"), .strategy = "nsrdmm-paper"},
                            small_market(), only(model))
            .weights;
    EXPECT_NEAR(weights.sum(), settings.contains("output") ? 0 : 1, 1e-9);
    EXPECT_NEAR(weights.lpNorm<1>(), settings.contains("output") ? 1.6 : 1, 1e-9);
    first_weights.insert(weights[0]);
  }
  EXPECT_EQ(first_weights.size(), variants.size()) << "a setting had no effect";
}

const learn::WorldModel& world(const strategy::ModelHandle& handle) {
  return dynamic_cast<const learn::WorldModel&>(*handle.model);
}

TEST(Nsrdmm, TreatsAssetsAlikeInAnyOrder) {
  auto assets = two_regimes().history.assets(first_names(7));
  const auto model = sound_handle();
  const Matrix forward = world(model).forecast({assets, day("2015-06-30")}).risk.dense();
  std::ranges::reverse(assets);
  EXPECT_TRUE(near(world(model).forecast({assets, day("2015-06-30")}).risk.dense().reverse(), forward, 1e-7));
}

TEST(Nsrdmm, LeansOnTheEstimatorForStrangeAssetsOrLittleDataAndSaysSo) {
  auto rows = rows_of(two_regimes().history, "SIM09");
  for (market::Row& row : rows) row.adjusted = std::pow(row.adjusted, 0.04);
  const market::MarketView view(
      with_series(two_regimes().history, "BOND", rows).assets(std::vector<std::string>{"BOND", "SIM01", "SIM02"}),
      day("2015-06-30"));
  const forecast::Forecast forecast = world(sound_handle()).forecast(view);
  EXPECT_TRUE(near(forecast.risk.dense(), forecast::estimator("auto")->forecast(view).risk.dense(), 1e-15));
  EXPECT_THAT(forecast.notes, ::testing::Contains(::testing::HasSubstr("BOND")));
  const market::MarketView small(small_market().assets(first_names(12)), day("2021-12-31"));
  EXPECT_THAT(world(small_models("", "nsrdmm")).forecast(small).notes,
              ::testing::Contains(::testing::HasSubstr("statistical estimator")));
}

TEST(Nsrdmm, DrawsScenariosThatMatchItsForecastAndWidenWithTheHorizon) {
  strategy::ScenarioRequest request{.weights = {{"SIM01", 0.5}, {"SIM02", 0.5}}, .as_of = day("2015-06-30")};
  const auto model = sound_handle();
  const strategy::Outlook month = strategy::simulate_scenarios(model, two_regimes().history, request);
  const Matrix covariance =
      world(model).forecast({two_regimes().history.assets(first_names(2)), request.as_of}).risk.dense();
  EXPECT_NEAR(month.volatility / std::sqrt(covariance.sum() / 4), 1, 0.1);
  EXPECT_GT(month.risks[1].cvar, month.risks[1].value_at_risk);
  request.options.months = 6;
  const strategy::Outlook half_year = strategy::simulate_scenarios(model, two_regimes().history, request);
  // From a calm month, risk grows faster than the root of time, since the regime may switch.
  EXPECT_GT(half_year.volatility / month.volatility, std::sqrt(6));
  EXPECT_LT(half_year.volatility / month.volatility, 4);
  EXPECT_GT(half_year.risks[1].max_drawdown, month.risks[1].max_drawdown);
}

}  // namespace
}  // namespace ballast::test
