#pragma once

#include "core/base/matrix.h"
#include "core/base/random.h"

// Reinforcement learning in continuous time, after Jia and Zhou. docs/continuous-time.md gives the mathematics.
namespace ballast::learn::continuous {

/// Points at which functions are evaluated, a row for each.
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

  /// One step along the mean over the points of sample weight x error x gradient, which moves the function toward its
  /// present values plus `errors`. The weights average about one. Every learning rule is a choice of errors.
  virtual void update(const Points& points, const Vector& errors, const Vector& sample_weights, double rate) = 0;
};

/// A function with a few parameters and a known gradient.
///
/// It takes natural-gradient steps, rate x M^-1 E[error x gradient] with M = E[gradient gradient'], so a rate of one is
/// a whole Gauss-Newton step whatever the parameters' units. M comes from earlier batches only. That of the same batch
/// would be correlated with its errors, and would bias the fixed point.
class ParametricFunction : public Function {
 public:
  /// No step changes the function by more than `max_change`, in root mean square.
  ParametricFunction(Vector initial, double max_change)
      : parameters(std::move(initial)),
        moments(Matrix::Zero(parameters.size(), parameters.size())),
        max_change_(max_change) {}

  /// A row for each point and a column for each parameter.
  [[nodiscard]] virtual Matrix jacobian(const Points& points) const = 0;

  void update(const Points& points, const Vector& errors, const Vector& sample_weights, double rate) override;

  Vector parameters;
  Matrix moments;             ///< M, as a running mean that starts from zero.
  double moments_weight = 0;  ///< The total weight of the batches in that mean, which rises from zero to one.

 private:
  double max_change_;
};

/// A weighted sum of fixed features, starting from zero.
class LinearFunction final : public ParametricFunction {
 public:
  using Features = Matrix (*)(const Points&);

  LinearFunction(Features features, Index count, double max_change = 1)
      : ParametricFunction(Vector::Zero(count), max_change), features_(features) {}

  [[nodiscard]] Vector operator()(const Points& points) const override { return features_(points) * parameters; }
  [[nodiscard]] Matrix jacobian(const Points& points) const override { return features_(points); }

 private:
  Features features_;
};

}  // namespace ballast::learn::continuous
