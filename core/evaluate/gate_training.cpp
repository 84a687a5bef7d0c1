// The gate's checks of the training run.

#include <cmath>
#include <utility>

#include "core/evaluate/gate_checks.h"

namespace ballast::evaluate {
namespace {

/// A score that was first worked out on another kind of processor differs by rounding in single precision.
constexpr double kScoreTolerance = 1e-4;

/// How far a risk forecast's validation score, which is about a log-likelihood for each asset and day, may fall from
/// one validation to the next. Overfitting lowers it gradually; a step that overshoots loses more than this at once.
constexpr double kLargestFall = 0.25;

/// How far training may move the weights, as a multiple of their first size. A run can overshoot, lose most of its
/// units to saturation and still score about as well as the default estimator, which it then merely repeats.
constexpr double kLargestMove = 1;

/// The validation score of the algorithm with that model's tensors in place of its own. NaN if it gives none.
double score_again(learn::Algorithm& algorithm, const learn::Checkpoint& model, int step) {
  learn::Checkpoint state = algorithm.save(true);
  for (const auto& [name, tensor] : model.tensors) state.tensors[name] = tensor;
  algorithm.load(state);
  return algorithm.validate(step).score.value_or(NAN);
}

/// The Euclidean distance from the untrained weights to the kept ones, over the norm of the untrained.
double weights_moved(const TrainingRun& run) {
  double moved = 0;
  double size = 0;
  for (const auto& [name, tensor] : run.untrained.tensors) {
    const std::vector<float>& kept = run.result.model.tensor(name).values;
    if (kept == tensor.values || kept.size() != tensor.values.size()) continue;  // It is not a learned weight.
    for (std::size_t i = 0; i < kept.size(); ++i) {
      moved += std::pow(kept[i] - tensor.values[i], 2);
      size += std::pow(tensor.values[i], 2);
    }
  }
  return moved > 0 ? std::sqrt(moved / size) : 0;
}

Finding check_convergence(const TrainingRun& run) {
  double previous = score_again(run.algorithm, run.untrained, 0);
  double fall = 0;
  for (const auto& [step, score] : run.validation_scores) fall = std::max(fall, std::exchange(previous, score) - score);
  const double moved = weights_moved(run);
  return {
      fall <= kLargestFall && moved <= kLargestMove,
      std::format("the validation score fell by at most {:.3f} at once, and the weights moved by {:.2f} times their "
                  "size; up to {} and {} pass",
                  fall, moved, kLargestFall, kLargestMove)};
}

}  // namespace

void check_training(const TrainingRun& run, bool forecasts_risk, GateVerdict& verdict) {
  const learn::TrainingResult& result = run.result;
  add_check(verdict, "validation score", "these are not the weights that were validated, so train again", [&] {
    const double again = score_again(run.algorithm, result.model, result.kept_step);
    return Finding{std::abs(again - result.score) <= kScoreTolerance,
                   std::format("{:.4f} in training, and {:.4f} from the checkpoint", result.score, again)};
  });
  // A policy's score is a year's Sharpe ratio, whose noise would hide any fall. One that diverges concentrates.
  if (!forecasts_risk) return;
  add_check(verdict, "convergence", "the run diverged, so train again with a lower learning_rate",
            [&] { return check_convergence(run); });
}

}  // namespace ballast::evaluate
