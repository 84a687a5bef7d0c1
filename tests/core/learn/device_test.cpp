// The parts of the GPU path that can be run without one.

#include <gtest/gtest.h>

#include "core/learn/torch/nn/captured_step.h"
#include "core/learn/torch/nn/device_replay.h"

namespace ballast::learn::nn {
namespace {

TEST(DeviceReplay, GivesFromItsCopyWhatTheReplayHoldsAsItGrows) {
  DeviceReplay direct(at::kCPU, false);
  DeviceReplay copied(at::kCPU, true);
  Noise noise(1, 0, at::kCPU);
  Replay replay;
  for (int round = 0; round < 20; ++round) {
    for (int i = 0; i <= round % 3; ++i) replay.push_back({.states = to_values(noise.normals({4, 3}))});
    const std::array picks = {ReplayIndex{std::ssize(replay) - 1, 2}, ReplayIndex{noise.below(std::ssize(replay)), 0}};
    const Tensor rows = copied.gather(replay, &Trajectory::states, picks, 3, 1);
    EXPECT_TRUE(rows.equal(direct.gather(replay, &Trajectory::states, picks, 3, 1)));
    EXPECT_EQ(rows[0][0].item<float>(), replay.back().states[9]);
  }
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

}  // namespace
}  // namespace ballast::learn::nn
