#include <numbers>

#include <torch/csrc/autograd/autograd.h>

#include "core/learn/torch/nn/network.h"
#include "tests/support/devices.h"
#include "tests/support/expect.h"

namespace ballast::test {
namespace {

using namespace learn::nn;
namespace kernels = learn::kernels;
using Tensors = std::vector<Tensor>;

Tensor leaf(Noise& noise, at::IntArrayRef shape, double scale = 1) {
  return (scale * noise.normals(shape)).requires_grad_();
}

::testing::AssertionResult agree(const Tensor& fast, const Tensor& plain, double tolerance = 2e-4) {
  const auto error = ((fast.cpu() - plain.cpu()).norm() / (plain.cpu().norm() + 1e-12)).item<double>();
  return ::testing::AssertionResult(error < tolerance) << "relative error " << error;
}

/// Compares a hand-written operation's values and derivatives with autograd's on its plain equivalent.
void compare(const Tensor& fast, const Tensor& plain, const Tensors& leaves, Noise& noise) {
  EXPECT_TRUE(agree(fast, plain));
  const Tensor weights = noise.normals(fast.sizes());
  const Tensors own = torch::autograd::grad({(fast * weights).sum()}, leaves);
  const Tensors reference = torch::autograd::grad({(plain * weights).sum()}, leaves);
  for (std::size_t i = 0; i < leaves.size(); ++i) EXPECT_TRUE(agree(own[i], reference[i], 2e-3)) << "gradient " << i;
}

/// The parameter is the device.
class Kernels : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override { use_device(GetParam(), 2); }
  void TearDown() override { learn::prepare_runtime("cpu", 1); }

  Noise noise_{1, 0, GetParam()};
};

INSTANTIATE_TEST_SUITE_P(Cpu, Kernels, ::testing::Values("cpu"));
INSTANTIATE_TEST_SUITE_P(Cuda, Kernels, ::testing::Values("cuda"));

TEST_P(Kernels, ProjectionMatchesAutograd) {
  const Tensors leaves = {leaf(noise_, {70, 9, 131}), leaf(noise_, {131, 67})};
  compare(project(leaves[0], leaves[1]), leaves[0].matmul(leaves[1]), leaves, noise_);
}

TEST_P(Kernels, BlockMatchesAutogradWithDropoutAndRaggedWidths) {
  // With the 2,070 rows, a GPU's warps take more than one each.
  for (const auto& [width, batch] : {std::pair(7, 90), {64, 10}, {120, 10}, {256, 1}}) {
    const BlockCall call{{width, 21}, 0.2F, 4'000'000'123U};
    const Tensors leaves = {leaf(noise_, {call.layout.size()}, 0.3), leaf(noise_, {batch, 23, width})};
    compare(block(call, leaves[0], leaves[1]), plain::block(call, leaves[0], leaves[1]), leaves, noise_);
  }
}

TEST_P(Kernels, EachLikelihoodMatchesAutograd) {
  for (const CovarianceForm form : {CovarianceForm::unit, CovarianceForm::diagonal, CovarianceForm::cholesky}) {
    constexpr Index kSize = 37;  // more than one vector of the CPU's, and than one warp of a GPU's
    const BlockCall call{{40, 2 * kSize + (form == CovarianceForm::diagonal ? 0 : kSize * (kSize - 1) / 2)}, 0.2F, 5};
    const Tensors leaves = {leaf(noise_, {call.layout.size()}, 0.3), leaf(noise_, {6, 12, 40}),
                            leaf(noise_, {5, 6, 40})};
    const Tensor targets = noise_.normals({6, 12, kSize});
    compare(block_likelihood(call, leaves[0], leaves[1], leaves[2], targets, form),
            plain::block_likelihood(call, leaves[0], leaves[1], leaves[2], targets, form), leaves, noise_);
  }
}

TEST_P(Kernels, GruMatchesAutogradAndLibTorchsOwnCell) {
  const Tensors leaves = {leaf(noise_, {12, 71, 63}), leaf(noise_, {21, 63}, 0.3)};
  compare(recur(leaves[0], leaves[1]), plain::recur(leaves[0], leaves[1]), leaves, noise_);
  Tensor state = at::zeros({71, 21}, noise_.device());
  for (const Tensor& input : leaves[0].unbind())
    state = at::gru_cell(input, state, at::eye(63, noise_.device()), leaves[1].t());
  EXPECT_TRUE(agree(recur(leaves[0], leaves[1])[-1], state));
}

TEST_P(Kernels, DropoutDropsTheValuesThatItsPlainFormDoes) {
  const Tensor values = leaf(noise_, {33, 5, 7});
  const Tensor key = upload(at::scalar_tensor(4'294'967'000, at::kLong), noise_.device());
  const Tensor places = at::arange(values.numel(), key.options()).view({33, 7, 5});
  compare(drop(values.mT(), 0.3F, key), plain::drop(values.mT(), places, 0.3F, key), {values}, noise_);
}

TEST_P(Kernels, AdamFollowsItsFormulaWithTheJointGradientClipped) {
  // There are more tensors than one launch on a GPU takes, and the first is larger than its threads are many.
  Network network("n");
  Tensors parameters = {network.add("0", noise_.normals({20'000}) / 100)};
  for (int i = 1; i < 40; ++i) parameters.push_back(network.add(std::to_string(i), noise_.normals({i}) / 100));
  Tensor values = at::cat(parameters).detach().to(at::kDouble);
  Tensor first = at::zeros_like(values);
  Tensor second = at::zeros_like(values);
  for (int step = 1; step <= 4; ++step) {
    const Tensor slopes = noise_.normals(values.sizes()) * (step % 2 == 0 ? 0.1 : 0.001);  // norms of 14 and 0.14
    adam_step(at::cat(parameters).dot(slopes), {&network}, 0.01);
    const Tensor gradient = slopes.to(at::kDouble) / slopes.norm().clamp_min(1);
    first = 0.9 * first + 0.1 * gradient;
    second = 0.999 * second + 0.001 * gradient.square();
    values -= 0.01 * first / (1 - std::pow(0.9, step)) / ((second / (1 - std::pow(0.999, step))).sqrt() + 1e-8);
    EXPECT_TRUE(agree(at::cat(parameters), values, 1e-5)) << step;
  }
}

TEST_P(Kernels, BlockDropsTheSameUnitsOnEveryDevice) {
  Noise here(1, 0, at::kCPU);
  const BlockShape shape{30, 64, 8, 0.2F};
  const Block on_cpu("b", shape, here);
  const Block on_device("b", shape, noise_);
  const Tensor inputs = Noise(2, 0, at::kCPU).normals({50, 30});
  EXPECT_TRUE(agree(on_cpu(inputs, &here), on_device(upload(inputs, noise_.device()), &noise_)));
}

/// The likelihood of (1, -1) under a block whose outputs are `outputs` whatever it is given.
double constant_likelihood(const std::vector<float>& outputs, CovarianceForm form) {
  const BlockCall call{{4, std::ssize(outputs)}};
  const Tensor parameters = at::zeros({call.layout.size()});
  parameters.slice(0, call.layout.bias(kernels::kLayers)).copy_(to_tensor(outputs, {-1}));
  return block_likelihood(call, parameters, at::zeros({1, 1, 4}), at::zeros({1, 1, 4}),
                          to_tensor(std::array{1.0F, -1.0F}, {1, 1, 2}), form)
      .item<double>();
}

TEST(Gaussian, LikelihoodsMatchTheirClosedForms) {
  const auto raw = [](double deviation) {
    return static_cast<float>(std::log(std::expm1(deviation - kernels::kLeastDeviation)));
  };
  const double constant = std::log(2 * std::numbers::pi);
  EXPECT_NEAR(constant_likelihood({0.5, 0, 9, 9}, CovarianceForm::unit), constant + (0.25 + 1) / 2, 1e-5);
  EXPECT_NEAR(constant_likelihood({0.5, 0, raw(2), raw(3)}, CovarianceForm::diagonal),
              constant + std::log(6) + (0.25 / 4 + 1.0 / 9) / 2, 1e-5);
  // The factor ((2, 0), (1.5, 3)) gives the covariance ((4, 3), (3, 11.25)), whose determinant is 36.
  const double distance = (11.25 * 0.25 + 2 * 3 * 0.5 + 4) / 36;
  EXPECT_NEAR(constant_likelihood({0.5, 0, raw(2), raw(3), 3}, CovarianceForm::cholesky),
              constant + std::log(36) / 2 + distance / 2, 1e-5);
}

TEST(Gaussian, DivergenceMatchesItsClosedForm) {
  const Gaussian narrow{at::full({1}, 1.0), at::full({1}, 0.5)};
  const Gaussian wide{at::full({1}, -1.0), at::full({1}, 2.0)};
  EXPECT_NEAR(divergence(narrow, wide).item<double>(), std::log(4) + (0.25 + 4) / 8 - 0.5, 1e-6);
  EXPECT_NEAR(divergence(wide, wide).item<double>(), 0, 1e-7);
}

TEST(Dropout, KeepsOneMinusItsShare) {
  const Tensor kept = plain::drop(at::ones({100'000}), at::arange(100'000), 0.2F, at::scalar_tensor(9, at::kLong));
  EXPECT_NEAR(kept.ne(0).to(at::kFloat).mean().item<double>(), 0.8, 0.005);
  EXPECT_NEAR(kept.mean().item<double>(), 1, 0.01);
}

TEST(Adam, ClipsTheGradientToANormOfOne) {
  Network network("n");
  const Tensor parameter = network.add("p", at::zeros({2}));
  adam_step((parameter * to_tensor(std::array{30.0F, 40.0F}, {2})).sum(), {&network}, 0.1);
  learn::Checkpoint checkpoint;
  network.save(checkpoint, true);
  EXPECT_NEAR(checkpoint.tensor("n/p/adam_first").values[1], 0.1 * 0.8, 1e-6);
  EXPECT_NEAR(checkpoint.tensor("n/p").values[1], -0.1, 1e-6);
}

}  // namespace
}  // namespace ballast::test
