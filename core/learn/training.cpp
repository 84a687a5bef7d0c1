#include "core/learn/training.h"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "core/base/errors.h"
#include "core/settings/learners.h"

namespace ballast::learn {
namespace {

using option::kValidations;

constexpr int kLeastStepsPerValidation = 5;
constexpr int kValidationsPerCheckpoint = 5;

// Prefixes in a resumable checkpoint: of the best model so far, and of the losses' means since the last validation.
constexpr std::string_view kKept = "kept/";
constexpr std::string_view kMean = "loop/mean/";

void require_finite(const Losses& losses, int step) {
  for (const auto& [name, value] : losses) {
    if (!std::isfinite(value)) {
      throw Refused("DIVERGED", "training diverged: the {} loss was {} at step {}; lower learning_rate", name, value,
                    step)
          .with("loss", name)
          .with("step", std::to_string(step));
    }
  }
}

class TrainingLoop {
 public:
  TrainingLoop(Algorithm& algorithm, const TrainingHooks& hooks)
      : algorithm_(algorithm), hooks_(hooks), schedule_(algorithm.schedule()) {}

  void resume(Resumption from) {
    const Checkpoint& checkpoint = from.checkpoint;
    algorithm_.load(checkpoint);
    done_ = static_cast<int>(checkpoint.number("loop/step"));
    kept_step_ = static_cast<int>(checkpoint.number("loop/kept_step"));
    stopping_.load(checkpoint, "loop/score");
    for (const auto& [key, value] : checkpoint.numbers) {
      if (!key.starts_with(kMean)) continue;
      const std::string name = key.substr(kMean.size());
      means_[name] = value;
      counts_[name] = checkpoint.number("loop/count/" + name);
    }
    if (kept_step_ > 0) {
      kept_ = algorithm_.save(false);
      for (auto& [name, tensor] : kept_.tensors) tensor = checkpoint.tensor(std::string(kKept) + name);
    }
    replay_ = std::move(from.replay);
    published_ = replay_.size();
    if (static_cast<double>(published_) != checkpoint.number("loop/replay_size")) {
      throw Corrupt("CORRUPT_CHECKPOINT", "the checkpoint needs {} trajectories and {} are stored",
                    checkpoint.number("loop/replay_size"), published_);
    }
  }

  TrainingResult run() {
    const int interval = std::max(schedule_.steps / kValidations, std::min(kLeastStepsPerValidation, schedule_.steps));
    const int first = done_;
    const auto start = std::chrono::steady_clock::now();
    while (!finished()) {
      take_step();
      if (done_ % interval != 0 && done_ < schedule_.steps) continue;
      Losses losses = std::exchange(means_, {});
      counts_.clear();
      losses.merge(validate());
      if (hooks_.losses) hooks_.losses(done_, losses);
      publish(!finished() && done_ % (interval * kValidationsPerCheckpoint) == 0);
    }
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    if (kept_step_ == 0) keep();
    return {std::move(kept_), done_, kept_step_, schedule_.keep_last ? last_score_ : stopping_.best.value_or(0),
            elapsed.count() / std::max(1, done_ - first)};
  }

 private:
  [[nodiscard]] bool finished() const { return done_ >= schedule_.steps || stopping_.exhausted(schedule_.patience); }

  void keep() {
    kept_ = algorithm_.save(false);
    kept_step_ = done_;
  }

  /// Gives the hooks the new trajectories, and then a checkpoint that depends on them.
  void publish(bool with_checkpoint) {
    if (hooks_.trajectories && published_ < replay_.size())
      hooks_.trajectories(published_, std::span(replay_).subspan(published_));
    published_ = replay_.size();
    if (with_checkpoint && hooks_.checkpoint) hooks_.checkpoint(done_, replay_.size(), save());
  }

  void take_step() {
    try {
      if (hooks_.progress) hooks_.progress(done_, schedule_.steps);
    } catch (const Interrupted&) {
      publish(done_ > 0);
      throw;
    }
    const Losses losses = algorithm_.step(done_, replay_);
    require_finite(losses, done_++);
    for (const auto& [name, value] : losses) means_[name] += (value - means_[name]) / ++counts_[name];
  }

  Losses validate() {
    const Validation validation = algorithm_.validate(done_);
    Losses named;
    for (const auto& [name, value] : validation.losses) named["validation_" + name] = value;
    if (validation.score) named["validation_score"] = *validation.score;
    require_finite(named, done_);
    last_score_ = validation.score.value_or(0);
    if (validation.score && stopping_.observe(*validation.score) && !schedule_.keep_last) keep();
    return named;
  }

  [[nodiscard]] Checkpoint save() const {
    Checkpoint checkpoint = algorithm_.save(true);
    checkpoint.numbers["loop/step"] = done_;
    checkpoint.numbers["loop/kept_step"] = kept_step_;
    checkpoint.numbers["loop/replay_size"] = static_cast<double>(replay_.size());
    stopping_.save(checkpoint, "loop/score");
    for (const auto& [name, mean] : means_) {
      checkpoint.numbers[std::string(kMean) + name] = mean;
      checkpoint.numbers["loop/count/" + name] = counts_.at(name);
    }
    for (const auto& [name, tensor] : kept_.tensors) checkpoint.tensors[std::string(kKept) + name] = tensor;
    return checkpoint;
  }

  Algorithm& algorithm_;
  const TrainingHooks& hooks_;
  Schedule schedule_;
  Replay replay_;
  std::size_t published_ = 0;
  int done_ = 0;
  Losses means_;  // since the last validation
  std::map<std::string, double> counts_;
  EarlyStopping stopping_;
  Checkpoint kept_;
  int kept_step_ = 0;
  double last_score_ = 0;
};

}  // namespace

Schedule read_schedule(const ParsedSettings& settings) {
  return {.steps = settings[option::kSteps],
          .keep_last = settings[option::kKeep] == "last",
          .patience = settings[option::kPatience]};
}

bool EarlyStopping::observe(double score) {
  const bool better = !best || score > *best;
  if (better) best = score;
  since_best = better ? 0 : since_best + 1;
  return better;
}

void EarlyStopping::save(Checkpoint& checkpoint, const std::string& name) const {
  if (best) checkpoint.numbers[name + "/best"] = *best;
  checkpoint.numbers[name + "/since_best"] = since_best;
}

void EarlyStopping::load(const Checkpoint& checkpoint, const std::string& name) {
  if (checkpoint.numbers.contains(name + "/best")) best = checkpoint.number(name + "/best");
  since_best = static_cast<int>(checkpoint.number(name + "/since_best"));
}

TrainingResult train(Algorithm& algorithm, const TrainingHooks& hooks, std::optional<Resumption> resumption) {
  TrainingLoop loop(algorithm, hooks);
  if (resumption) loop.resume(std::move(*resumption));
  return loop.run();
}

}  // namespace ballast::learn
