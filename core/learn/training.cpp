#include "core/learn/training.h"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "core/base/errors.h"

namespace ballast::learn {
namespace {

constexpr int kValidations = 100;
constexpr int kValidationsPerCheckpoint = 5;
constexpr std::string_view kKept = "kept/";
constexpr std::string_view kMean = "loop/mean/";

void require_finite(const Losses& losses, int step) {
  for (const auto& [name, value] : losses) {
    if (!std::isfinite(value)) {
      throw Refused("DIVERGED", "training diverged: the {} loss was {} at step {}; lower learning_rate", name, value,
                    step);
    }
  }
}

class Loop {
 public:
  Loop(Algorithm& algorithm, const TrainingHooks& hooks)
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
    announced_ = replay_.size();
    if (static_cast<double>(announced_) != checkpoint.number("loop/replay_size")) {
      throw Corrupt("CORRUPT_CHECKPOINT", "the checkpoint needs {} trajectories and {} are stored",
                    checkpoint.number("loop/replay_size"), announced_);
    }
  }

  Trained run() {
    const int interval = std::max(schedule_.steps / kValidations, std::min(5, schedule_.steps));
    const int first = done_;
    const auto start = std::chrono::steady_clock::now();
    while (!finished()) {
      take_step();
      if (done_ % interval != 0 && done_ < schedule_.steps) continue;
      Losses losses = std::exchange(means_, {});
      counts_.clear();
      losses.merge(validate());
      if (hooks_.losses) hooks_.losses(done_, losses);
      announce(!finished() && done_ % (interval * kValidationsPerCheckpoint) == 0);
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

  void announce(bool with_checkpoint) {
    if (hooks_.trajectories && announced_ < replay_.size())
      hooks_.trajectories(announced_, std::span(replay_).subspan(announced_));
    announced_ = replay_.size();
    if (with_checkpoint && hooks_.checkpoint) hooks_.checkpoint(done_, replay_.size(), save());
  }

  void take_step() {
    try {
      if (hooks_.progress) hooks_.progress(done_, schedule_.steps);
    } catch (const Interrupted&) {
      announce(done_ > 0);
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
  std::size_t announced_ = 0;
  int done_ = 0;
  Losses means_;  // since the last validation
  std::map<std::string, double> counts_;
  EarlyStopping stopping_;
  Checkpoint kept_;
  int kept_step_ = 0;
  double last_score_ = 0;
};

}  // namespace

Schedule read_schedule(Settings& settings, int default_steps, bool last_by_default) {
  std::vector<std::string> choices = {"best", "last"};
  if (last_by_default) std::swap(choices[0], choices[1]);
  return {.steps = settings.integer("steps", default_steps, 10, 200'000),
          .keep_last = settings.choice("keep", choices) == "last",
          .patience = settings.integer("patience", 0, 0, kValidations)};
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

Trained train(Algorithm& algorithm, const TrainingHooks& hooks, std::optional<Resumption> resumption) {
  Loop loop(algorithm, hooks);
  if (resumption) loop.resume(std::move(*resumption));
  return loop.run();
}

}  // namespace ballast::learn
