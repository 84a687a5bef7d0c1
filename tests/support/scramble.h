#pragma once

#include <array>
#include <cmath>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/random.h"
#include "core/evaluate/gate.h"
#include "core/learn/registry/algorithms.h"

// Training runs for the gate to judge, and ways to spoil them that know nothing of the networks.
namespace ballast::test {

inline constexpr std::array<std::string_view, 8> kScrambles = {
    "shuffled",     "noise",       "signs flipped", "blown up", "shuffled with its statistics",
    "triple noise", "noise alone", "not finite"};

/// Spoils the tensors that training changed, by one of kScrambles. Noise is of each tensor's own size.
inline void scramble(learn::Checkpoint& model, const learn::Checkpoint& untrained, std::string_view how,
                     Random& random) {
  for (auto& [name, tensor] : model.tensors) {
    if (tensor == untrained.tensor(name) && how != "shuffled with its statistics") continue;
    std::vector<float>& values = tensor.values;
    if (how.starts_with("shuffled")) values = random.sample(values, values.size());
    if (how == "not finite") values[random.below(values.size())] = random.uniform() < 0.5 ? NAN : INFINITY;
    double squares = 0;
    for (const double value : values) squares += value * value;
    const double size = std::sqrt(squares / static_cast<double>(values.size()));
    for (float& value : values) {
      const auto noise = static_cast<float>(size * random.normal());
      if (how == "noise") value += noise;
      if (how == "triple noise") value += 3 * noise;
      if (how == "noise alone") value = noise;
      if (how == "signs flipped" && random.uniform() < 0.5) value = -value;
      if (how == "blown up") value *= 10;
    }
  }
}

/// A training run, with all that a job keeps for the gate.
struct RecordedRun {
  RecordedRun(const std::string& name, const SettingMap& settings, const learn::TrainingTask& task)
      : algorithm(learn::start_algorithm(name, settings, task)), untrained(algorithm->save(false)) {
    const auto record = [&](int step, const learn::Losses& losses) {
      if (losses.contains("validation_score")) scores[step] = losses.at("validation_score");
    };
    result = learn::train(*algorithm, {.losses = record});
  }

  [[nodiscard]] evaluate::GateVerdict judge(const evaluate::GateContext& context) const {
    return evaluate::run_gate({*algorithm, untrained, result, scores}, context);
  }

  [[nodiscard]] evaluate::GateVerdict judge_scrambled(std::string_view how, Random& random,
                                                      const evaluate::GateContext& context) const {
    learn::TrainingResult spoiled = result;
    scramble(spoiled.model, untrained, how, random);
    return evaluate::run_gate({*algorithm, untrained, spoiled, scores}, context);
  }

  std::unique_ptr<learn::Algorithm> algorithm;
  learn::Checkpoint untrained;
  std::map<int, double> scores;
  learn::TrainingResult result{};
};

}  // namespace ballast::test
