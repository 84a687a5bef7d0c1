#include "core/base/parallel.h"
#include "core/learn/search.h"
#include "core/learn/validation_score.h"
#include "tests/support/devices.h"
#include "tests/support/models.h"

namespace ballast::test {
namespace {

using namespace learn;

struct LearnerCase {
  std::string algorithm;
  SettingMap settings;
  std::string device;
};

/// Every algorithm, and the settings that give one other networks or other data: all that can use the device.
std::vector<LearnerCase> learner_cases(const std::string& device) {
  std::vector<LearnerCase> all = {
      {"nsrdmm-paper", {{"data", "simulated"}, {"summary", "attention"}}},
      {"nsrdmm-paper", {{"data", "simulated"}, {"momentum", "false"}, {"summary", "attention"}}}};
  for (const std::string& algorithm : algorithm_names()) all.push_back({algorithm, {}});
  for (LearnerCase& one : all) one.device = training_device(one.algorithm, device);
  std::erase_if(all, [&](const LearnerCase& one) { return one.device != device; });
  return all;
}

std::string case_name(const ::testing::TestParamInfo<LearnerCase>& one) {
  std::string name = identifier(one.param.algorithm);
  for (const auto& [key, value] : one.param.settings) name += std::format("_{}_{}", key, value);
  return name;
}

class Learners : public ::testing::TestWithParam<LearnerCase> {
 protected:
  void SetUp() override { use_device(GetParam().device); }

  static const std::string& algorithm() { return GetParam().algorithm; }

  static SettingMap settings() {
    SettingMap given = GetParam().settings;
    given["steps"] = "60";
    if (algorithm() != "nsrdmm") given["assets"] = "3";
    if (complete_settings(algorithm(), {}).contains("prefill")) given["prefill"] = "20";
    if (algorithm() == "nsrdmm-paper") given.insert({{"samples", "2"}, {"model_stop", "0.7"}});
    return given;
  }

  static TrainingTask task(const market::PriceHistory& history, std::uint64_t seed,
                           const std::string& device = GetParam().device) {
    TrainingTask made = task_on(history, day("2022-12-31"), seed);
    made.device = device;
    return made;
  }

  const TrainingTask task_ = task(small_market(), 0);
};

TEST_P(Learners, GiveOneModelForOneSeedWhateverComesLater) {
  const Checkpoint model = trained(algorithm(), settings(), task_).model;
  // The held-out year must leave no trace either.
  const auto changed = edited(small_market(), [](market::Row& row) {
    row.adjusted *= row.date > day("2021-12-31") ? 1 + 0.01 * (day_number(row.date) % 7) : 1;
  });
  EXPECT_TRUE(model == trained(algorithm(), settings(), task(changed, 0)).model);
  EXPECT_FALSE(model == trained(algorithm(), settings(), task(small_market(), 1)).model);
}

TEST_P(Learners, ResumeFromAnyCheckpointToTheSameModel) {
  Replay stored;
  std::vector<Resumption> points;
  const TrainingHooks hooks{
      .trajectories =
          [&](std::size_t first, std::span<const Trajectory> batch) {
            EXPECT_EQ(first, stored.size());
            stored.insert(stored.end(), batch.begin(), batch.end());
          },
      .checkpoint = [&](int, std::size_t,
                        const Checkpoint& checkpoint) { points.push_back({decode(encode(checkpoint)), stored}); }};
  for (const char* keep : {"best", "last"}) {
    SettingMap given = settings();
    given["keep"] = keep;
    stored.clear();
    points.clear();
    const Checkpoint whole = train(*start_algorithm(algorithm(), given, task_), hooks).model;
    ASSERT_EQ(points.size(), 2U);
    for (const Resumption& point : points)
      EXPECT_TRUE(whole == train(*start_algorithm(algorithm(), given, task_), {}, point).model);
  }
}

TEST_P(Learners, CheckpointAtTheVeryStepOfAnInterruptionAndLoseNoLoss) {
  std::map<int, Losses> whole;
  std::map<int, Losses> resumed;
  Resumption point;
  const auto into = [](std::map<int, Losses>& curve) {
    return [&curve](int step, const Losses& losses) { curve[step] = losses; };
  };
  const Checkpoint model = train(*start_algorithm(algorithm(), settings(), task_), {.losses = into(whole)}).model;
  const TrainingHooks stopping{
      .progress =
          [](int done, int) {
            if (done == 33) throw Interrupted("STOP", "stop");
          },
      .losses = into(resumed),
      .trajectories =
          [&](std::size_t, std::span<const Trajectory> batch) {
            point.replay.insert(point.replay.end(), batch.begin(), batch.end());
          },
      .checkpoint = [&](int, std::size_t, const Checkpoint& checkpoint) { point.checkpoint = checkpoint; }};
  EXPECT_FAILS(train(*start_algorithm(algorithm(), settings(), task_), stopping), "STOP");
  EXPECT_EQ(point.checkpoint.number("loop/step"), 33);
  EXPECT_TRUE(model == train(*start_algorithm(algorithm(), settings(), task_), {.losses = into(resumed)}, point).model);
  EXPECT_EQ(resumed, whole);
}

TEST_P(Learners, SearchOnlyValuesThatTheirSettingsAllow) {
  const std::vector<Range> ranges = default_ranges(algorithm());
  ASSERT_FALSE(ranges.empty());
  for (const Range& range : ranges) {
    for (const double value : {range.least, range.most}) {
      EXPECT_NO_THROW(std::ignore = complete_settings(algorithm(), {{range.key, std::to_string(value)}})) << range.key;
    }
  }
}

TEST_P(Learners, SayHowMuchHistoryTheyNeed) {
  EXPECT_FAILS(start_algorithm(algorithm(), settings(), task_on(small_market(), day("2018-06-30"))),
               "TOO_LITTLE_HISTORY", "months of daily prices");
}

class GpuLearners : public Learners {};

TEST_P(GpuLearners, HaveTheCpusLossesBeforeAndAfterTheirStepsAreCaptured) {
  const auto on_cpu = start_algorithm(algorithm(), settings(), task(small_market(), 0, "cpu"));
  const auto on_gpu = start_algorithm(algorithm(), settings(), task_);
  Replay cpu_replay;
  Replay gpu_replay;
  // By then nsrdmm-paper has captured a step in which its policy learns.
  for (int step = 0; step < 18; ++step) {
    const Losses losses = on_gpu->step(step, gpu_replay);
    for (const auto& [name, loss] : on_cpu->step(step, cpu_replay))
      EXPECT_NEAR(losses.at(name), loss, 1e-3 * (1 + std::abs(loss))) << name << " at step " << step;
  }
}

TEST_P(GpuLearners, GiveAModelThatDecidesOnTheCpuAsOneTrainedThereDoes) {
  const auto weights = [&](const std::string& device) {
    SettingMap given = settings();
    given["keep"] = "last";
    const Checkpoint model = trained(algorithm(), given, task(small_market(), 0, device)).model;
    return strategy::rebalance({.assets = first_names(3), .as_of = day("2023-06-30"), .strategy = algorithm()},
                               small_market(), only(handle_of(model, task_.until)))
        .weights;
  };
  EXPECT_LT((weights("cuda") - weights("cpu")).cwiseAbs().maxCoeff(), 0.01);
}

TEST_P(GpuLearners, GiveTheSameModelsAsJobsSideBySideAsOneAfterAnother) {
  const auto models = [](int threads) {
    std::vector<Checkpoint> all(6);
    parallel_for(all.size(), threads, [&](std::size_t seed) {
      if (threads > 1) prepare_thread("cuda");
      all[seed] = trained(algorithm(), settings(), task(small_market(), seed % 3)).model;
    });
    return all;
  };
  EXPECT_TRUE(models(4) == models(1));
}

INSTANTIATE_TEST_SUITE_P(All, Learners, ::testing::ValuesIn(learner_cases("cpu")), case_name);
INSTANTIATE_TEST_SUITE_P(Cuda, Learners, ::testing::ValuesIn(learner_cases("cuda")), case_name);
INSTANTIATE_TEST_SUITE_P(Cuda, GpuLearners, ::testing::ValuesIn(learner_cases("cuda")), case_name);

TEST(TrainingDevice, IsAGpuOnlyWhereThatIsAskedForOrFaster) {
  EXPECT_EQ(training_device("nsrdmm-paper", "auto"), "cuda");
  EXPECT_EQ(training_device("nsrdmm-paper", "cpu"), "cpu");
  EXPECT_EQ(training_device("dqn", "auto"), "cpu");
  EXPECT_EQ(training_device("dqn", "cuda"), "cuda");
  EXPECT_EQ(training_device("emv", "cuda"), "cpu");
}

/// Scores follow a script, and the model is the number of steps taken.
class ScriptedAlgorithm final : public Algorithm {
 public:
  ScriptedAlgorithm(Schedule schedule, double loss) : schedule_(schedule), loss_(loss) {}
  [[nodiscard]] Schedule schedule() const override { return schedule_; }
  Losses step(int step, Replay& /*replay*/) override {
    done_ = step + 1;
    return {{"x", loss_}};
  }
  Validation validate(int done) override { return {{}, -std::abs(done - 30.0)}; }
  [[nodiscard]] Checkpoint save(bool /*resumable*/) const override { return {.numbers = {{"steps", done_}}}; }
  void load(const Checkpoint& /*checkpoint*/) override {}

 private:
  Schedule schedule_;
  double loss_;
  int done_ = 0;
};

TEST(TrainingLoop, KeepsTheBestOrTheLastAndStopsWhenPatienceRunsOut) {
  const auto run = [](Schedule schedule, double loss = 0) {
    ScriptedAlgorithm algorithm(schedule, loss);
    const TrainingResult result = train(algorithm);
    return std::pair(result.model.number("steps"), result.steps_done);
  };
  EXPECT_EQ(run({100, false, 0}), std::pair(30.0, 100));
  EXPECT_EQ(run({100, true, 0}), std::pair(100.0, 100));
  EXPECT_EQ(run({100, false, 3}), std::pair(30.0, 45));
  EXPECT_FAILS(run({100, false, 0}, NAN), "DIVERGED", "x loss");
}

TEST(LearnerSettings, AreRefusedIfTheyDoNotGoTogether) {
  EXPECT_FAILS(complete_settings("nsrdmm-paper", {{"warm_up", "0.5"}}), "INVALID_SETTING", "model_stop", "warm_up");
  EXPECT_FAILS(complete_settings("nsrdmm-paper", {{"momentum", "false"}, {"assets", "17"}}), "TOO_LARGE", "16 assets");
  EXPECT_FAILS(complete_settings("nsrdmm", {{"indicators", "a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q"}}), "TOO_LARGE", "16");
  EXPECT_FAILS(complete_settings("reinforce", {{"prefill", "10"}}), "UNKNOWN_SETTING", "prefill");
  EXPECT_FAILS(complete_settings("ppo", {}), "UNKNOWN_ALGORITHM", "'ppo'", "nsrdmm");
}

TEST(ValidationScore, IsTheMeanOfThePortfoliosSharpeRatios) {
  // The first year alternates between 0 and 0.5: a mean of 1/4 and a deviation of sqrt(12/11) / 4. The second is flat.
  std::vector<float> returns(24, 0.25F);
  for (int month = 0; month < 12; ++month) returns[month] = month % 2 == 0 ? 0 : 0.5F;
  EXPECT_NEAR(mean_sharpe_ratio(returns), (std::sqrt(11.0) + 0) / 2, 1e-12);
}

TEST(Checkpoint, IsRefusedIfAnyByteIsChangedOrMissing) {
  const std::string bytes = encode({"sac", {{"a", "b"}}, {{"n", 1.5}}, {{"t", {{2}, {1, 2}}}}});
  EXPECT_EQ(decode(bytes).tensor("t").values, (std::vector<float>{1, 2}));
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    std::string damaged = bytes;
    damaged[i] = static_cast<char>(damaged[i] + 1);
    EXPECT_FAILS(decode(damaged), "CORRUPT_CHECKPOINT");
    EXPECT_FAILS(decode(bytes.substr(0, i)), "CORRUPT_CHECKPOINT");
  }
}

TEST(Search, FindsAPeakBetterThanRandomTrialsDo) {
  const std::vector<Range> ranges = {{"rate", 1e-5, 1e-1}, {"share", 0, 1}};
  const auto height = [](const std::vector<double>& values) {
    return -std::pow(std::log10(values[0]) + 2, 2) / 16 - std::pow(values[1] - 0.3, 2);
  };
  double guided = 0;
  double unguided = 0;
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    std::vector<Trial> scored;
    std::vector<Trial> unscored;
    double best_unguided = -9;
    for (int i = 0; i < 16; ++i) {
      const auto values = propose_trial(ranges, scored, seed);
      scored.push_back({values, height(values), true});
      best_unguided =
          std::max(best_unguided, height(unscored.emplace_back(propose_trial(ranges, unscored, seed)).values));
    }
    guided += std::ranges::max(scored, {}, &Trial::score).score.value();
    unguided += best_unguided;
  }
  EXPECT_GT(guided, unguided / 5);
}

}  // namespace
}  // namespace ballast::test
