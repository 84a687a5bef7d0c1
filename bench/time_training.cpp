// time_training [DEVICE [SEEDS]]: the learners' time for a step on a simulated market, with that many seeds at once.
// It needs only core/, so it runs on a bare GPU host.

#include <format>
#include <iostream>

#include "core/base/parallel.h"
#include "core/learn/registry/algorithms.h"
#include "core/learn/torch/runtime.h"
#include "core/market/simulation.h"

int main(int argc, char** argv) try {
  using namespace ballast;
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  const int seeds = arguments.size() > 1 ? std::max(1, std::stoi(arguments[1])) : 1;
  const std::string device =
      learn::prepare_runtime(arguments.empty() ? "auto" : arguments[0], std::clamp(processor_count() / seeds, 1, 8));
  const market::Simulation market = market::simulate({.assets = 100});
  const SettingMap whole = {
      {"warm_up", "0"}, {"policy_warm_up", "0"}, {"model_stop", "1"}, {"model_patience", "0"}, {"steps", "500"}};
  SettingMap cholesky = whole;
  cholesky["momentum"] = "false";

  std::cout << std::format("| {}, {} at once | ms for a step of each | validation score |\n|---|---|---|\n", device,
                           seeds);
  for (const auto& run : std::vector<std::pair<std::string, SettingMap>>{{"nsrdmm-paper", whole},
                                                                         {"nsrdmm-paper", cholesky},
                                                                         {"nsrdmm", {{"steps", "500"}}},
                                                                         {"ddpg", {}},
                                                                         {"sac", {}}}) {
    std::vector<learn::TrainingResult> results(seeds);
    parallel_for(seeds, seeds, [&](std::size_t seed) {
      learn::prepare_thread(device);
      const learn::TrainingTask task{
          market.history.all_assets(market::Frequency::daily), {}, market.dates.back(), seed, device};
      results[seed] = learn::train(*learn::start_algorithm(run.first, run.second, task));
    });
    std::cout << std::format("| {}{} | {:.3g} | {:.4f} |\n", run.first, run.second == cholesky ? ", Cholesky" : "",
                             1000 * results[0].seconds_per_step, results[0].score)
              << std::flush;
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
