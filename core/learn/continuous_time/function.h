#pragma once

#include <memory>

#include "core/base/matrix.h"
#include "core/base/random.h"

// Reinforcement learning in continuous time, after Jia and Zhou. docs/continuous-time.md gives the mathematics.
namespace ballast::learn::continuous {

/// Places at which functions are evaluated, a row for each.
struct Points {
  Vector times;
  Matrix states;
  Matrix actions;  ///< A value function does not read them.

  [[nodiscard]] Index size() const { return times.size(); }
};

/// A function of time, state and perhaps action that can be learned.
class Function {
 public:
  virtual ~Function() = default;

  [[nodiscard]] virtual Vector operator()(const Points& points) const = 0;

  /// One step along the sum of emphasis x error x the gradient at each point, which moves the function toward its
  /// present values plus `errors`. Every learning rule is a choice of errors.
  virtual void nudge(const Points& points, const Vector& errors, const Vector& emphasis, double rate) = 0;
};

/// A function with a few parameters and a known gradient.
///
/// Its steps are natural: they are divided by the gradients' second moments, so that a rate of one is a whole
/// Gauss-Newton step whatever the parameters' units. The moments come from earlier batches only. Those of the same
/// batch would be correlated with its errors, and shift the point of rest.
class Parametric : public Function {
 public:
  /// No step changes the function by more than `reach`, in root mean square.
  Parametric(Vector initial, double reach)
      : parameters(std::move(initial)), moments(Matrix::Zero(parameters.size(), parameters.size())), reach_(reach) {}

  /// A row for each point and a column for each parameter.
  [[nodiscard]] virtual Matrix jacobian(const Points& points) const = 0;

  void nudge(const Points& points, const Vector& errors, const Vector& emphasis, double rate) override;

  Vector parameters;
  Matrix moments;         ///< A running mean that starts from zero,
  double experience = 0;  ///< and how far it has come from there, up to one.

 private:
  double reach_;
};

/// A weighted sum of fixed features, starting from zero.
class Linear final : public Parametric {
 public:
  using Features = Matrix (*)(const Points&);

  Linear(Features features, Index count, double reach = 1)
      : Parametric(Vector::Zero(count), reach), features_(features) {}

  [[nodiscard]] Vector operator()(const Points& points) const override { return features_(points) * parameters; }
  [[nodiscard]] Matrix jacobian(const Points& points) const override { return features_(points); }

 private:
  Features features_;
};

struct NeuralOptions {
  Index states = 1;
  Index actions = 0;  ///< Zero for a value function.
  Index width = 32;
  double rate_scale = 0.02;  ///< Adam's learning rate at a rate of one.
  std::uint64_t seed = 0;
};

/// The learners' shared block, starting from zero.
[[nodiscard]] std::unique_ptr<Function> neural_function(const NeuralOptions& options);

}  // namespace ballast::learn::continuous
