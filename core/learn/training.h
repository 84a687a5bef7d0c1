#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/learn/checkpoint.h"
#include "core/learn/trajectory.h"
#include "core/settings/parse.h"

namespace ballast::learn {

using Replay = std::vector<Trajectory>;
using Losses = std::map<std::string, double>;

struct Validation {
  Losses losses;
  /// How good the model is as it stands; higher is better. Unset while it is not yet a candidate.
  std::optional<double> score;
};

struct Schedule {
  int steps;
  bool keep_last;  ///< Keep the last model, and not the one with the best validation score.
  int patience;    ///< Stop after this many validations without a better score; 0 never stops.
};

/// Reads `steps`, `keep` and `patience`.
[[nodiscard]] Schedule read_schedule(const ParsedSettings& settings);

/// One learner's update rule. All its random draws for a step must come from the seed and the step's number, so that
/// a resumed run repeats an uninterrupted one.
class Algorithm {
 public:
  virtual ~Algorithm() = default;

  [[nodiscard]] virtual Schedule schedule() const = 0;
  /// Adds what it collects to the end of `replay`, and takes one gradient step.
  virtual Losses step(int step, Replay& replay) = 0;
  virtual Validation validate(int steps_done) = 0;
  /// The model as it stands; `resumable` adds all else that `load` needs to resume training.
  [[nodiscard]] virtual Checkpoint save(bool resumable) const = 0;
  virtual void load(const Checkpoint& checkpoint) = 0;
};

/// Remembers the best of a series of scores and how long ago it was seen.
struct EarlyStopping {
  std::optional<double> best;
  int since_best = 0;

  /// Returns whether `score` is the best so far.
  bool observe(double score);
  [[nodiscard]] bool exhausted(int patience) const { return patience > 0 && since_best >= patience; }
  void save(Checkpoint& checkpoint, const std::string& name) const;
  void load(const Checkpoint& checkpoint, const std::string& name);
};

/// How the loop reaches the outside. Any hook may be empty, and any may throw to end the run.
struct TrainingHooks {
  /// Before each step. If it throws Interrupted, the run is checkpointed before it ends.
  std::function<void(int steps_done, int steps)> progress;
  /// A hundred times a run: the mean training losses since the last call, and the validation's.
  std::function<void(int steps_done, const Losses&)> losses;
  /// Each trajectory once, in order, and before any checkpoint that depends on it.
  std::function<void(std::size_t first, std::span<const Trajectory>)> trajectories;
  /// Twenty times a run.
  std::function<void(int steps_done, std::size_t replay_size, Checkpoint)> checkpoint;
};

struct Resumption {
  Checkpoint checkpoint;
  Replay replay;
};

struct TrainingResult {
  Checkpoint model;
  int steps_done;
  int kept_step;            ///< After how many steps the model was taken.
  double score;             ///< Its validation score.
  double seconds_per_step;  ///< Of this attempt, with validation and the hooks included.
};

/// The one training loop. Throws Refused (DIVERGED) if a loss stops being a number.
[[nodiscard]] TrainingResult train(Algorithm& algorithm, const TrainingHooks& hooks = {},
                                   std::optional<Resumption> resumption = std::nullopt);

}  // namespace ballast::learn
