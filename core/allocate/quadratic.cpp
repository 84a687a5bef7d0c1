// A general solver needs two variables for each asset's trade, and more for short positions. Here each weight stays
// one variable whose cost is piecewise linear, with kinks at its bounds, its holding and zero. At the optimum most
// weights sit on a kink, so an active-set method factors only the few that do not.
//
// Each of the few rows becomes row(w) - slack = 0 with a bounded slack, and enters an augmented Lagrangian. The inner
// problem then has bounds alone, so it needs no feasible start and cannot cycle.

#include "core/allocate/quadratic.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/base/cancellation.h"
#include "core/base/cholesky.h"
#include "core/base/errors.h"
#include "core/base/statistics.h"

namespace ballast::allocate {
namespace {

constexpr double kFirstPenalty = 1e3;
constexpr double kLastPenalty = 1e7;
constexpr double kDamping = 1e-13;   // of each diagonal entry of the Newton matrix, which may be singular
constexpr double kFeasible = 1e-12;  // the residual that ends the search
constexpr double kNearlyFeasible = 1e-9;
constexpr double kDust = 1e-12;

/// The size of the objective's gradient, by which it is divided so that tolerances can be absolute.
double typical_size(const Objective& objective) {
  const Vector diagonal = objective.quadratic.diagonal();
  const double size = std::max({quantile<double>({diagonal.begin(), diagonal.end()}, 0.5), 1e-6 * diagonal.maxCoeff(),
                                objective.linear.cwiseAbs().maxCoeff(), objective.cost.maxCoeff()});
  return size > 0 ? size : 1;
}

class ActiveSet {
 public:
  ActiveSet(const Problem& problem, std::span<const Row> rows, const Objective& objective)
      : held_(problem.held),
        objective_(objective),
        scale_(1 / typical_size(objective)),
        n_(problem.size()),
        linear_rows_(std::ssize(rows)),
        traded_row_(std::isfinite(problem.tradable) ? linear_rows_ : -1),
        gross_row_(std::isfinite(problem.limits.max_gross) ? linear_rows_ + (traded_row_ < 0 ? 0 : 1) : -1),
        m_(std::max({linear_rows_, traded_row_ + 1, gross_row_ + 1})),
        variables_(n_ + m_),
        columns_(Matrix::Zero(m_, n_ + m_)),
        x_(n_ + m_),
        smooth_(Vector::Zero(n_ + m_)),
        residual_(m_),
        multipliers_(Vector::Zero(m_)),
        prices_(m_),
        gradient_(n_ + m_),
        step_(n_ + m_),
        factor_(n_ + m_) {
    for (Index i = 0; i < n_; ++i) variables_[i] = {problem.lower[i], problem.upper[i]};
    for (Index j = 0; j < linear_rows_; ++j) {
      columns_.row(j).head(n_) = rows[j].coefficients;
      variables_[n_ + j] = {rows[j].lower, rows[j].upper};
    }
    if (traded_row_ >= 0) variables_[n_ + traded_row_] = {-kInfinity, problem.tradable};
    if (gross_row_ >= 0) variables_[n_ + gross_row_] = {-kInfinity, problem.limits.max_gross};
    columns_.rightCols(m_).diagonal().setConstant(-1);
    free_.reserve(n_ + m_);
  }

  std::optional<Vector> solve(const Vector& start) {
    place(start);
    double previous = kInfinity;
    double stride = 1;
    for (int round = 0; round < 300; ++round) {
      minimise_inner();
      const double residual = m_ == 0 ? 0 : residual_.cwiseAbs().maxCoeff();
      const bool slow = residual > 0.1 * previous;
      if (residual <= kFeasible || (slow && penalty_ >= kLastPenalty && residual <= kNearlyFeasible)) return weights();
      // While the weights do not respond, the multipliers travel in ever longer strides. If they never respond, the
      // rows cannot be met.
      stride = penalty_ >= kLastPenalty && std::abs(residual - previous) < 1e-3 * residual ? 2 * stride : 1;
      multipliers_ += stride * penalty_ * residual_;
      if (multipliers_.cwiseAbs().maxCoeff() > 1e8) break;
      if (slow && penalty_ < kLastPenalty) {
        penalty_ *= 100;
        factor_.clear();
        extend_factor();
      }
      previous = residual;
    }
    return std::nullopt;
  }

 private:
  struct Variable {
    double lower = 0;
    double upper = 0;
    // While free, the variable moves between these kinks, where its cost has this slope.
    double from = 0;
    double to = 0;
    double slope = 0;
    bool free = false;
  };

  struct Candidate {
    double slope;  // of the objective in `direction`
    Index variable;
    int direction;
  };

  /// +1 if moving from `x` in `direction` goes away from `kink`, and -1 if toward it.
  static double away(double x, double kink, int direction) {
    return x == kink || (x > kink) == (direction > 0) ? 1 : -1;
  }

  [[nodiscard]] bool kinks_at_holding(Index i) const { return i < n_ && (traded_row_ >= 0 || objective_.cost[i] > 0); }
  [[nodiscard]] bool kinks_at_zero(Index i) const { return i < n_ && gross_row_ >= 0; }

  /// Starts from `start`, with each variable free unless it is on a kink.
  void place(const Vector& start) {
    x_.setZero();
    for (Index i = 0; i < n_; ++i) x_[i] = std::clamp(start[i], variables_[i].lower, variables_[i].upper);
    measure_rows();
    for (Index j = 0; j < m_; ++j)
      x_[n_ + j] = std::clamp(residual_[j], variables_[n_ + j].lower, variables_[n_ + j].upper);
    for (Index i = 0; i < n_ + m_; ++i) {
      const bool on_kink = x_[i] == variables_[i].lower || x_[i] == variables_[i].upper ||
                           (kinks_at_holding(i) && x_[i] == held_[i]) || (kinks_at_zero(i) && x_[i] == 0);
      if (!on_kink) release(i, 1);
    }
    extend_factor();
  }

  /// Frees variable `i` on the piece that lies in `direction`.
  void release(Index i, int direction) {
    Variable& v = variables_[i];
    v = {v.lower, v.upper, v.lower, v.upper, 0, true};
    const auto side_of = [&](double kink) {
      const double side = direction * away(x_[i], kink, direction);
      if (side > 0) v.from = std::max(v.from, kink);
      if (side < 0) v.to = std::min(v.to, kink);
      return side;
    };
    if (kinks_at_holding(i)) {
      const double side = side_of(held_[i]);
      v.slope = side * scale_ * objective_.cost[i];
      if (traded_row_ >= 0) columns_(traded_row_, i) = side;
    }
    if (kinks_at_zero(i)) columns_(gross_row_, i) = side_of(0);
    free_.push_back(i);
  }

  void extend_factor() {
    factor_.append(std::ssize(free_) - factor_.size(), [&](Index row, Index column) {
      const Index i = free_[row];
      const Index j = free_[column];
      double entry = i < n_ && j < n_ ? scale_ * objective_.quadratic(i, j) : 0;
      for (Index k = 0; k < m_; ++k) entry += penalty_ * columns_(k, i) * columns_(k, j);
      return i == j ? entry + kDamping * (entry + 1) : entry;
    });
  }

  void measure_rows() {
    const auto weights = x_.head(n_);
    for (Index j = 0; j < linear_rows_; ++j) residual_[j] = columns_.row(j).head(n_).dot(weights);
    if (traded_row_ >= 0) residual_[traded_row_] = (weights - held_).lpNorm<1>();
    if (gross_row_ >= 0) residual_[gross_row_] = weights.lpNorm<1>();
    residual_ -= x_.tail(m_);
  }

  /// Computes the gradient afresh, and returns the size below which it is rounding error.
  double evaluate() {
    measure_rows();
    prices_ = multipliers_ + penalty_ * residual_;
    multiply(Product<double>{1, n_, n_, x_.data(), 1, 1, objective_.quadratic.data(), n_, smooth_.data(), n_});
    smooth_.head(n_) = scale_ * (smooth_.head(n_) + objective_.linear);
    for (Index k = 0; k < std::ssize(free_); ++k) {
      const Index i = free_[k];
      gradient_[k] = smooth_[i] + variables_[i].slope + columns_.col(i).dot(prices_);
    }
    const double extent = 1 + x_.head(n_).lpNorm<1>();
    if (!(extent < 1e6)) {
      throw Refused("UNBOUNDED", "the positions can grow without limit; set max_gross or min_weight in the mandate");
    }
    return 1e-11 + 1e-15 * (penalty_ * extent + 10 * multipliers_.lpNorm<1>());
  }

  /// The variables on kinks that the objective would have move, steepest first, and at most `most`.
  void price(double tolerance, std::size_t most) {
    candidates_.clear();
    for (Index i = 0; i < n_ + m_; ++i) {
      const Variable& v = variables_[i];
      if (v.free) continue;
      const Index rows = i < n_ ? linear_rows_ : m_;
      const double smooth = smooth_[i] + columns_.col(i).head(rows).dot(prices_.head(rows));
      for (const int direction : {1, -1}) {
        if (x_[i] == (direction > 0 ? v.upper : v.lower)) continue;
        double slope = direction * smooth;
        if (kinks_at_holding(i)) {
          const double price = scale_ * objective_.cost[i] + (traded_row_ >= 0 ? prices_[traded_row_] : 0);
          slope += away(x_[i], held_[i], direction) * price;
        }
        if (kinks_at_zero(i)) slope += away(x_[i], 0, direction) * prices_[gross_row_];
        if (slope < -tolerance) {
          candidates_.push_back({slope, i, direction});
          break;
        }
      }
    }
    std::ranges::sort(candidates_, {}, [](const Candidate& c) { return std::pair(c.slope, c.variable); });
    candidates_.resize(std::min(most, candidates_.size()));
  }

  /// Newton steps on the free variables, fixing each that meets a kink, until one step is taken in full.
  void descend() {
    while (!free_.empty()) {
      const Index count = std::ssize(free_);
      step_.head(count) = -gradient_.head(count);
      factor_.solve(step_);
      const auto kink_ahead = [&](Index k) {
        return step_[k] > 0 ? variables_[free_[k]].to : variables_[free_[k]].from;
      };
      const auto room = [&](Index k) { return step_[k] == 0 ? kInfinity : (kink_ahead(k) - x_[free_[k]]) / step_[k]; };
      double length = 1;
      for (Index k = 0; k < count; ++k) length = std::min(length, room(k));
      for (Index k = count - 1; k >= 0; --k) {
        Variable& v = variables_[free_[k]];
        gradient_[k] *= 1 - length;
        if (room(k) > length) {
          x_[free_[k]] = std::clamp(x_[free_[k]] + length * step_[k], v.from, v.to);
          continue;
        }
        x_[free_[k]] = kink_ahead(k);
        v.free = false;
        std::copy(gradient_.begin() + k + 1, gradient_.begin() + std::ssize(free_), gradient_.begin() + k);
        free_.erase(free_.begin() + k);
        factor_.remove(k);
      }
      if (length >= 1) return;
    }
  }

  void minimise_inner() {
    int refinements = 0;
    for (Index pass = 0; pass < 1000 + 20 * (n_ + m_); ++pass) {
      if (n_ > 200) check_cancellation();
      const double tolerance = evaluate();
      const Index count = std::ssize(free_);
      const double left = count == 0 ? 0 : gradient_.head(count).cwiseAbs().maxCoeff();
      // Only a variable that pulls harder than the free ones do is worth freeing before they have settled.
      price(pass == 0 && left > tolerance ? kInfinity : 2 * tolerance + 10 * left,
            std::max<std::size_t>(8, free_.size()));
      if (candidates_.empty() && (left <= tolerance || ++refinements > 200)) return;
      for (const Candidate& candidate : candidates_) {
        gradient_[std::ssize(free_)] = candidate.direction * candidate.slope;
        release(candidate.variable, candidate.direction);
      }
      extend_factor();
      descend();
    }
    throw InternalError("SOLVER_FAILED", "the optimiser did not converge on {} assets", n_);
  }

  [[nodiscard]] Vector weights() const {
    Vector result = x_.head(n_);
    for (Index i = 0; i < n_; ++i) {
      for (const double kink : {variables_[i].lower, variables_[i].upper, 0.0, held_[i]}) {
        if (std::abs(result[i] - kink) < kDust) result[i] = kink;
      }
    }
    return result;
  }

  const Vector& held_;
  const Objective& objective_;
  double scale_;
  Index n_;  // weights; they come first among the variables
  Index linear_rows_;
  Index traded_row_;
  Index gross_row_;
  Index m_;  // rows, and so slacks
  std::vector<Variable> variables_;
  Matrix columns_;  // each variable's effect on each row, on its present piece
  Vector x_;
  Vector smooth_;  // the gradient of the quadratic and linear terms
  Vector residual_;
  Vector multipliers_;
  Vector prices_;    // the multipliers plus the penalty's pull
  Vector gradient_;  // in the order of free_, as are step_ and factor_
  Vector step_;
  Cholesky factor_;
  std::vector<Index> free_;
  std::vector<Candidate> candidates_;
  double penalty_ = kFirstPenalty;
};

}  // namespace

std::optional<Vector> solve_quadratic(const Problem& problem, std::span<const Row> rows, const Objective& objective,
                                      const Vector& start) {
  if ((problem.lower.array() > problem.upper.array()).any()) return std::nullopt;
  return ActiveSet(problem, rows, objective).solve(start);
}

}  // namespace ballast::allocate
