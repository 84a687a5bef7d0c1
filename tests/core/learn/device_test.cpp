// Captured steps: with a stand-in for the capture, which needs no GPU, and then on a GPU.

#include <ATen/DeviceAccelerator.h>

#include "core/learn/torch/nn/captured_step.h"
#include "core/learn/torch/nn/network.h"
#include "core/learn/torch/nn/replay_batch.h"
#include "tests/support/devices.h"

namespace ballast::learn::nn {
namespace {

TEST(ReplayBatch, HoldsTheMonthAheadOfEachPick) {
  const Replay replay = {{.states = {0, 1, 2, 3, 4, 5}}, {.states = {6, 7, 8, 9, 10, 11}}};
  const Tensor rows = gather(replay, &Trajectory::states, std::array{ReplayIndex{1, 1}, ReplayIndex{0, 0}}, 2, 1);
  EXPECT_TRUE(rows.equal(to_tensor(std::array{10.0F, 11.0F, 2.0F, 3.0F}, {2, 2})));
}

TEST(CapturedStep, CapturesOnceForEachPhaseAndLaunchesWithFreshInputsAndDraws) {
  // As on a GPU, a launch knows only the tensors that the capture was given.
  static Tensors captured_tensors;
  static int captures = 0;
  CapturedStep captured([](const std::function<void()>& work) -> std::function<void()> {
    ++captures;
    work();
    return [kept = captured_tensors] { kept[3].copy_(kept[0] * kept[1] + kept[2]); };
  });
  CapturedStep called;
  for (int step = 0; step < 20; ++step) {
    const auto run = [step](CapturedStep& step_runner) {
      Noise noise(1, step, at::kCPU);
      const NamedTensors results =
          step_runner(step / 10, {noise.normals({5})}, noise, [&](const Tensors& inputs) -> NamedTensors {
            captured_tensors = {inputs[0], noise.normals({5}), noise.normals({1})};
            return {{"sum",
                     captured_tensors.emplace_back(captured_tensors[0] * captured_tensors[1] + captured_tensors[2])}};
          });
      return std::pair(to_values(results.at("sum")), noise.next());
    };
    EXPECT_EQ(run(captured), run(called)) << step;
  }
  EXPECT_EQ(captures, 2);
}

TEST(CapturedStep, RefusesAnotherShapeWithinOnePhase) {
  CapturedStep captured([](const std::function<void()>& /*work*/) -> std::function<void()> { return [] {}; });
  Noise noise(1, 0, at::kCPU);
  const auto run = [&](Index size) {
    captured(0, {at::ones({size})}, noise, [](const Tensors& /*inputs*/) { return NamedTensors(); });
  };
  for (int step = 0; step < 5; ++step) run(5);
  EXPECT_THROW(run(500), std::logic_error);
}

class CudaGraphs : public ::testing::Test {
 protected:
  void SetUp() override { test::use_device("cuda"); }

  /// The losses of a GRU and a block that learn with dropout for three phases of eight steps. One input is on each
  /// device, and a second graph, which has one phase, outlives the first's.
  static std::vector<Losses> losses(bool captured) {
    Noise initial(1, 0, at::kCUDA);
    Gru gru("gru", 9, 16, 0.2F, initial);
    Block block("block", {16, 32, 3, 0.2F}, initial);
    CapturedStep learning;
    CapturedStep scoring;
    std::vector<Losses> all;
    for (int step = 0; step < 24; ++step) {
      Noise noise(1, step + 1, at::kCUDA);
      const Tensors given = {Noise(2, step, at::kCPU).normals({400, 5, 9}), noise.normals({400, 3})};
      const auto run = [&](CapturedStep& runner, int phase, bool learns) {
        const auto work = [&](const Tensors& inputs) -> NamedTensors {
          const Tensor loss = at::mse_loss(block(gru(inputs[0], &noise), &noise), inputs[1] + noise.normals({400, 3}));
          if (learns) adam_step(loss, {&gru, &block}, 0.01 / (1 + phase));
          return {{"loss", loss}};
        };
        return to_losses(captured ? runner(phase, given, noise, work) : work({given[0].cuda(), given[1]}));
      };
      all.insert(all.end(), {run(learning, step / 8, true), run(scoring, 0, false)});
    }
    return all;
  }
};

TEST_F(CudaGraphs, GiveExactlyWhatOrdinaryCallsGive) {
  EXPECT_EQ(losses(true), losses(false));
}

TEST_F(CudaGraphs, LeaveNoMemoryBehind) {
  const auto reserved_after = [](int runs) {
    for (int run = 0; run < runs; ++run) losses(true);
    return at::accelerator::getDeviceStats(0).reserved_bytes[0].current;
  };
  const auto at_first = reserved_after(2);
  EXPECT_LE(reserved_after(4), at_first);
}

}  // namespace
}  // namespace ballast::learn::nn
