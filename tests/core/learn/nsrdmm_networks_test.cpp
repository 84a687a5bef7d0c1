#include "core/learn/nsrdmm/format_1.h"
#include "core/learn/torch/nsrdmm/networks.h"
#include "core/settings/learners.h"
#include "core/settings/lookup.h"
#include "tests/support/known_risk.h"

namespace ballast::test {
namespace {

using namespace learn;
using namespace learn::nsrdmm;

struct SixStocks {
  Observation observation = observe(view_of(plain_stocks(6)), {});
  NetworkInputs inputs = [&] {
    std::vector<float> row;
    flatten(observation, row);
    RowReader reader(nn::to_tensor(row, {1, -1}));
    return NetworkInputs::read(reader, 6, kMonthFeatures);
  }();
};

TEST(NsrdmmNetworks, TrainOnTheCovarianceThatTheyServe) {
  const auto [observation, inputs] = SixStocks();
  nn::Noise noise(1, 0, at::kCPU);
  const Corrections corrections(inputs, 0.3 * noise.normals({1, 6, 5}), 0.3 * noise.normals({1, 2}));
  const auto standard = [&](const forecast::RiskModel& risk) {
    const Vector scales = observation.split.deviations.cwiseInverse();
    std::vector<float> values;
    append(Matrix(scales.asDiagonal() * risk.dense() * scales.asDiagonal()), values);
    return nn::to_tensor(values, {1, 6, 6});
  };
  const Tensor served = standard(corrected(observation.risk, observation.split, corrections.first()));
  EXPECT_TRUE(at::allclose(corrections.covariance(standard(observation.risk), inputs.loadings), served, 1e-5, 1e-5));
  EXPECT_FALSE(at::allclose(standard(observation.risk), served, 0.1));
}

TEST(NsrdmmNetworks, KeepAQuarterOfTheCorrectionsToTheBetasOf120Assets) {
  const Tensor half = at::full({1, 120}, 0.5);
  const Tensor outputs = at::zeros({1, 120, 5});
  outputs.select(-1, 1).copy_(at::linspace(-1, 1, 120) + 1);
  // A shift is a quarter of its output here. Their mean is a change in the market's own risk, which stays whole.
  const Corrections corrections({.loadings = half, .residuals = half, .unexplained = half}, outputs, at::zeros({1, 2}));
  EXPECT_TRUE(at::allclose(corrections.shift[0], (at::linspace(-1, 1, 120) / 4 + 1) / 4));
}

TEST(NsrdmmNetworks, KeepTheVolatilityCorrectionOfFormat1) {
  const NetworkInputs inputs = SixStocks().inputs;
  nn::Noise noise(1, 0, at::kCPU);
  Networks networks(AnySizeSettings(parse("nsrdmm", learner_declaration("nsrdmm").options, {})), noise);
  Checkpoint checkpoint;
  networks.save(checkpoint, false);
  // Format 1 had 70 inputs and six outputs.
  const nn::Block decoder("risk_decoder", {70, networks.settings.width, 6}, noise);
  nn::Network linear("linear");
  const Tensor skip = linear.add("skip", 0.05 * noise.normals({70, 6}));
  linear.add("regime", 0.1 * at::ones({4, 6}));
  decoder.save(checkpoint, false);
  linear.save(checkpoint, false);
  migrate_format_1(checkpoint);
  networks.load(checkpoint);

  const Tensor pooled = inputs.features.slice(-1, 0, 23).mean(1, true).expand({1, 6, 23});
  const Tensor old = at::cat({inputs.features.slice(-1, 0, 23) - pooled, inputs.neighbours.slice(-1, 0, 23) - pooled,
                              0.3 * pooled, at::full({1, 6, 1}, std::log(6.0 / 15) / 2)},
                             -1);
  const Tensor outputs = networks.decode_assets(inputs, nullptr).risk;
  EXPECT_TRUE(at::allclose(outputs.select(-1, 0), (decoder(old) + old.matmul(skip)).select(-1, 0), 1e-5, 1e-5));
  EXPECT_EQ(outputs.slice(-1, 1).abs().max().item<float>(), 0);
  // Each of four latents multiplied every variance by exp(2 x 0.1 + 0.1).
  EXPECT_TRUE(at::allclose(networks.regime_effects(at::ones({1, 4})), at::full({1, 2}, 4 * 0.15)));
}

}  // namespace
}  // namespace ballast::test
