// The paths that nsrdmm-paper draws, and what its settings `data` and `summary` change.

#include "core/learn/torch/nsrdmm/paper_model.h"
#include "core/settings/lookup.h"
#include "tests/support/models.h"

namespace ballast::test {
namespace {

using namespace learn;
using nn::Noise;
using nn::Tensor;
using nsrdmm::PaperModel;

constexpr Index kLatent = 8;

/// An untrained model of two assets. Its state has eight features with momentum, and three without.
PaperModel two_asset_model(const char* momentum) {
  const Options& options = learner_declaration("nsrdmm-paper").options;
  return {nsrdmm::PaperSettings(parse("nsrdmm-paper", options, {{"assets", "2"}, {"momentum", momentum}})),
          Noise(1, 0, at::kCPU)};
}

/// Sets the last of the state decoder's output biases. If `constant`, they are all that it gives.
void set_last_biases(PaperModel& model, const std::vector<float>& biases, bool constant) {
  Checkpoint checkpoint;
  model.save(checkpoint, false);
  std::vector<float>& body = checkpoint.tensors.at("state_decoder/body").values;
  if (constant) std::ranges::fill(body, 0.0F);
  std::ranges::copy(biases, body.end() - std::ssize(biases));
  model.load(checkpoint);
}

/// The output that means this deviation.
float raw(double deviation) {
  return static_cast<float>(std::log(std::expm1(deviation - kernels::kLeastDeviation)));
}

void expect_paths_with(const PaperModel& model, const Tensor& mean, const Tensor& covariance) {
  constexpr Index kPaths = 2000;
  Noise noise(2, 0, at::kCPU);
  const Tensor paths = model.simulate(at::zeros({kPaths, mean.size(0)}), at::zeros({kPaths, kLatent}), noise);
  ASSERT_EQ(paths.sizes(), at::IntArrayRef({kPaths, kMonths, mean.size(0)}));
  // With 24,000 draws of a variance of at most 1.25, each tolerance is over four standard errors.
  EXPECT_LT((paths.mean({0, 1}) - mean).abs().max().item<double>(), 0.03);
  EXPECT_LT((paths.flatten(0, 1).t().cov() - covariance).abs().max().item<double>(), 0.05);
  const Tensor shocks = paths - mean;
  EXPECT_LT((shocks.slice(1, 1) * shocks.slice(1, 0, -1)).mean({0, 1}).abs().max().item<double>(), 0.04);
}

TEST(SimulatedPaths, HaveTheDiagonalDecodersMeanAndVariances) {
  PaperModel model = two_asset_model("true");
  std::vector<float> outputs = {0, 1, 2, 3, 4, 5, 6, 7};
  for (int k = 1; k <= 8; ++k) outputs.push_back(raw(k / 8.0));
  set_last_biases(model, outputs, true);
  expect_paths_with(model, at::arange(8.0), (at::arange(1.0, 9.0) / 8).square().diag());
}

TEST(SimulatedPaths, HaveTheCholeskyDecodersCovariance) {
  PaperModel model = two_asset_model("false");
  // The factor is ((1, 0, 0), (0.5, 1, 0), (-0.5, 0.25, 0.5)); what lies under its diagonal is stored times three.
  set_last_biases(model, {0, 1, 2, raw(1), raw(1), raw(0.5), 1.5, -1.5, 0.75}, true);
  const std::vector<float> covariance = {1, 0.5, -0.5, 0.5, 1.25, 0, -0.5, 0, 0.5625};
  expect_paths_with(model, at::arange(3.0), nn::to_tensor(covariance, {3, 3}));
}

TEST(SimulatedPaths, GoOnFromEachDrawnStateUnderThePolicyAndTheLatent) {
  PaperModel model = two_asset_model("true");
  set_last_biases(model, std::vector<float>(8, -30), false);  // Every deviation is then at its floor.
  Noise noise(2, 0, at::kCPU);
  const Tensor latent = noise.normals({50, kLatent});
  Tensor state = noise.normals({50, 8});
  const Tensor paths = model.simulate(state, latent, noise);
  EXPECT_FALSE(paths.requires_grad());
  for (const Tensor& next : paths.unbind(1)) {
    const Tensor inputs = at::cat({state, model.serve(state, {latent, {}}).to(at::kFloat)}, -1).unsqueeze(1);
    const Tensor mean = model.state_decoder(inputs, latent, nullptr).squeeze(1).narrow(1, 0, 8);
    EXPECT_NEAR((next - mean).square().mean().sqrt().item<double>(), kernels::kLeastDeviation, 0.0015);
    state = next;
  }
}

SettingMap brief(SettingMap settings) {
  settings.insert({{"assets", "3"}, {"steps", "20"}, {"prefill", "10"}, {"samples", "2"}, {"keep", "last"}});
  return settings;
}

TEST(Paper, LearnsItsPolicyFromTheStateDecoderOnlyWithSimulatedData) {
  const TrainingTask task = task_on(small_market(), day("2022-12-31"));
  for (const std::string data : {"real", "simulated"}) {
    // By step 10 the other networks have stopped learning, so the state decoder cannot reach the policy through them.
    const auto policy_after = [&](float decoder_factor) {
      const auto algorithm = start_algorithm("nsrdmm-paper", brief({{"data", data}}), task);
      Replay replay;
      for (int step = 0; step < 10; ++step) algorithm->step(step, replay);
      Checkpoint checkpoint = algorithm->save(true);
      for (float& weight : checkpoint.tensors.at("state_decoder/input").values) weight *= decoder_factor;
      algorithm->load(checkpoint);
      algorithm->step(10, replay);
      return algorithm->save(false).tensor("policy/body").values;
    };
    EXPECT_EQ(policy_after(1) == policy_after(-1), data == "real") << data;
  }
}

Vector served(const Checkpoint& checkpoint) {
  return strategy::rebalance({.assets = first_names(3), .as_of = day("2023-06-30"), .strategy = "nsrdmm-paper"},
                             small_market(), only(handle_of(checkpoint, day("2022-12-31"))))
      .weights;
}

TEST(Paper, ServesACheckpointThatNamesNoDataOrSummaryAsTheOriginal) {
  Checkpoint checkpoint = trained("nsrdmm-paper", brief({}), task_on(small_market(), day("2022-12-31"))).model;
  const Vector weights = served(checkpoint);
  ASSERT_EQ(checkpoint.settings.erase("data") + checkpoint.settings.erase("summary"), 2U);
  EXPECT_EQ(served(checkpoint), weights);
  checkpoint.settings["summary"] = "attention";
  EXPECT_FAILS(served(checkpoint), "CORRUPT_CHECKPOINT", "summary/embedding");
}

TEST(Paper, ServesTheTransformerThatItTrained) {
  const TrainingTask task = task_on(small_market(), day("2022-12-31"));
  const SettingMap settings = brief({{"summary", "attention"}});
  Checkpoint checkpoint = trained("nsrdmm-paper", settings, task).model;
  const Vector weights = served(checkpoint);
  const Checkpoint untrained = start_algorithm("nsrdmm-paper", settings, task)->save(false);
  checkpoint.tensors.at("summary/second_query") = untrained.tensor("summary/second_query");
  EXPECT_NE(served(checkpoint), weights);
}

}  // namespace
}  // namespace ballast::test
