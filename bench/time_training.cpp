// time_training [DEVICE [JOBS [THREADS [SECONDS [LEARNER...]]]]]: each learner's time for a step on a simulated market,
// with that many jobs at once and threads for each. A learner is named as in `nsrdmm-paper:momentum=false`.
// It needs only core/, so it runs on a bare GPU host.

#include <chrono>
#include <format>
#include <iostream>
#include <latch>

#include "core/base/errors.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/learn/registry/algorithms.h"
#include "core/learn/torch/runtime.h"
#include "core/market/simulation.h"

namespace {

using namespace ballast;
using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

/// Not timed: in these the replay is filled, the libraries start, and a GPU captures its graphs.
constexpr int kFirstSteps = 6;

std::vector<std::string> usual_learners() {
  return {"nsrdmm-paper",
          "nsrdmm-paper:momentum=false",
          "nsrdmm-paper:data=simulated",
          "nsrdmm-paper:summary=attention",
          "nsrdmm",
          "ddpg",
          "sac",
          "reinforce",
          "actor-critic",
          "dqn",
          "q-learning",
          "emv"};
}

std::unique_ptr<learn::Algorithm> start(const std::string& learner, const learn::TrainingTask& task) {
  const std::vector<std::string> parts = split(learner, ':');
  SettingMap settings;
  // Every network learns from the first step on, as in the PyTorch baseline's timing.
  if (parts.at(0) == "nsrdmm-paper")
    settings = {{"warm_up", "0"}, {"policy_warm_up", "0"}, {"model_stop", "1"}, {"model_patience", "0"}};
  for (const std::string& setting : split(parts.size() > 1 ? parts[1] : "", ',')) {
    const std::vector<std::string> sides = split(setting, '=');
    settings[sides.at(0)] = sides.at(1);
  }
  return learn::start_algorithm(parts[0], settings, task);
}

/// The mean time of a step, validations included, over about `limit` from when every job is `ready`.
Seconds time_step(const std::string& learner, const learn::TrainingTask& task, Seconds limit, std::latch& ready) {
  std::optional<Clock::time_point> first;
  Seconds mean{};
  const auto progress = [&](int done, int /*steps*/) {
    if (done == kFirstSteps) {
      ready.arrive_and_wait();
      first = Clock::now();
    } else if (first) {
      const Seconds elapsed = Clock::now() - *first;
      mean = elapsed / (done - kFirstSteps);
      if (elapsed > limit) throw Interrupted("TIMED", "the time is up");
    }
  };
  try {
    std::ignore = learn::train(*start(learner, task), {.progress = progress});
  } catch (const Interrupted&) {
    return mean;
  } catch (...) {
    if (!first) ready.count_down();  // The other jobs must not wait for this one.
    throw;
  }
  return mean;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  const auto argument = [&](std::size_t place, const std::string& otherwise) {
    return place < arguments.size() ? arguments[place] : otherwise;
  };
  const int jobs = std::max(1, std::stoi(argument(1, "1")));
  const int threads = std::max(1, std::stoi(argument(2, std::to_string(std::min(processor_count() / jobs, 8)))));
  const Seconds limit(std::stod(argument(3, "3")));
  const std::string device = learn::prepare_runtime(argument(0, "auto"), threads);
  const market::Simulation market = market::simulate({.assets = 100});

  std::cout << std::format("| {}: {} jobs of {} threads | ms for a step of each |\n|---|---|\n", device, jobs, threads);
  for (const std::string& learner :
       arguments.size() > 4 ? std::vector(arguments.begin() + 4, arguments.end()) : usual_learners()) {
    std::vector<Seconds> times(jobs);
    std::latch ready(jobs);
    parallel_for(jobs, jobs, [&](std::size_t seed) {
      learn::prepare_thread(device);
      const learn::TrainingTask task{
          market.history.all_assets(market::Frequency::daily), {}, market.dates.back(), seed, device};
      times[seed] = time_step(learner, task, limit, ready);
    });
    std::cout << std::format("| {} | {:.3g} |\n", learner, 1000 * std::ranges::max(times).count()) << std::flush;
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
