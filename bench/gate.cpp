// gate PRICES STEPS: trains nsrdmm, spoils it, and prints the gate's checks with no model serving, which bench/gate.py
// sums up.
//
// Each line of the input is an end date and a seed. It gives one sound model, four scrambled ones and a diverged run.

#include <iostream>

#include "core/learn/torch/runtime.h"
#include "tests/support/price_file.h"
#include "tests/support/scramble.h"

namespace {

using namespace ballast;

constexpr std::size_t kScramblesOfEach = 4;
/// From 100 to 500 times the default.
constexpr std::array kWildRates = {"0.2", "0.5", "1"};
constexpr const char* kDivergedSteps = "100";

void judge(const market::PriceHistory& history, const std::string& steps, const std::string& until,
           std::uint64_t seed) {
  const learn::TrainingTask task{
      .assets = history.all_assets(market::Frequency::daily), .until = parse_date("UNTIL", until), .seed = seed};
  const evaluate::GateContext context{task, history};
  const auto print = [&](std::string_view kind, const evaluate::GateVerdict& verdict) {
    for (const auto& [name, passed, finding] : verdict.checks)
      std::cout << std::format("{}\t{}\t{}\t{}\t{}\t{}\n", until, seed, kind, name, passed, finding) << std::flush;
  };

  const test::RecordedRun sound(learn::kNsrdmm, steps == "default" ? SettingMap() : SettingMap{{"steps", steps}}, task);
  print("sound", sound.judge(context));
  Random random(seed);
  for (std::size_t i = 0; i < kScramblesOfEach; ++i) {
    const std::string_view how = test::kScrambles.at((seed * kScramblesOfEach + i) % test::kScrambles.size());
    print(how, sound.judge_scrambled(how, random, context));
  }
  const SettingMap wild = {{"steps", kDivergedSteps},
                           {"learning_rate", kWildRates.at(seed % kWildRates.size())},
                           {"keep", seed % 4 == 3 ? "last" : "best"}};
  try {
    print("diverged", test::RecordedRun(learn::kNsrdmm, wild, task).judge(context));
  } catch (const Refused& refusal) {
    if (std::string_view(refusal.reason()) != "DIVERGED") throw;
    print("diverged", {{{"training", false, refusal.what()}}});
  }
}

}  // namespace

int main(int count, char** words) try {
  const std::vector<std::string> arguments(words, words + count);
  learn::prepare_runtime("cpu", 1);
  const market::PriceHistory history = test::read_price_file(arguments.at(1));
  std::string until;
  for (std::uint64_t seed = 0; std::cin >> until >> seed;) judge(history, arguments.at(2), until, seed);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
