// An active-set method inside an augmented Lagrangian.
//
// A general solver needs two more variables for each absolute value. Here each x_i stays one variable, whose terms are
// piecewise linear with kinks at its bounds, its centre and zero. At the optimum most variables sit on a kink, so only
// the few that are free are factored.
//
// Each of the m rows, the two norms among them, is written r_j(x, s) = row_j(x) - s_j = 0 with a slack s_j that carries
// the row's bounds. The inner problem is to minimise
//
//     L(x, s) = objective(x) + y . r + (p / 2) |r|^2
//
// within the bounds alone, so it needs no feasible start. The multipliers then move by y += p r, until r = 0 (the
// method of multipliers). On any one piece L is quadratic, with the Hessian H + p A'A, where A holds the rows' slopes.
// A Newton step is therefore exact unless it meets a kink. There the variable is fixed, and it is freed again when its
// one-sided derivative is negative. The Cholesky factor gains or loses one row for each such change.

#include "core/solve/quadratic.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/base/cancellation.h"
#include "core/base/cholesky.h"
#include "core/base/statistics.h"

namespace ballast::solve {
namespace {

// The objective is scaled so that its gradient is of order one, and the constants below are relative to that.

/// The penalty p. An update of the multipliers divides the residual by about p, but the Newton matrix's condition
/// number grows with it. So it starts moderate, is raised only when the residual falls slowly, and stops where a double
/// still leaves nine digits.
constexpr double kFirstPenalty = 1e3;
constexpr double kPenaltyGrowth = 100;
constexpr double kLastPenalty = 1e7;
/// Progress is slow if an update leaves more than this share of the residual, and has stalled if it changes the
/// residual by less than the second.
constexpr double kSlowRatio = 0.1;
constexpr double kStalledChange = 1e-3;
/// A multiplier is the objective's gain from relaxing its row by one. No feasible program comes near this.
constexpr double kInfeasibleMultiplier = 1e8;
/// H may be singular. Each diagonal entry is raised by this share, a few hundred rounding errors, so that it factors.
constexpr double kDamping = 1e-13;
/// A result this near a kink is put on it, so that callers can compare exactly.
constexpr double kKinkTolerance = 1e-12;
/// Damping makes a Newton step slightly short along a flat direction, so it is repeated, up to this many times.
constexpr int kMaxRefinements = 200;
/// Each pass frees as many variables as are free already, and at least this many, so that k are free in log k passes.
constexpr std::size_t kFewestFreed = 8;
/// Smaller programs end within milliseconds, and are not worth interrupting.
constexpr Index kInterruptibleSize = 200;

/// The typical size of the objective's gradient. The median curvature is used so that one outlier does not set the
/// scale, but at least a millionth of the largest, in case most are zero.
double gradient_scale(const QuadraticProgram& program) {
  const Hessian& hessian = program.hessian;
  const Vector diagonal = hessian.scale * hessian.base.diagonal() + hessian.added_diagonal;
  const double size = std::max({quantile<double>({diagonal.begin(), diagonal.end()}, 0.5), 1e-6 * diagonal.maxCoeff(),
                                program.linear.cwiseAbs().maxCoeff(), program.l1_weights.maxCoeff()});
  return size > 0 ? size : 1;
}

class ActiveSetSolver {
 public:
  ActiveSetSolver(const QuadraticProgram& program, const QuadraticOptions& options)
      : program_(program),
        options_(options),
        centre_(program.centre),
        scale_(1 / gradient_scale(program)),
        n_(program.linear.size()),
        linear_rows_(std::ssize(program.rows)),
        distance_row_(std::isfinite(program.max_distance) ? linear_rows_ : -1),
        norm_row_(std::isfinite(program.max_norm) ? linear_rows_ + (distance_row_ < 0 ? 0 : 1) : -1),
        m_(std::max({linear_rows_, distance_row_ + 1, norm_row_ + 1})),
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
    for (Index i = 0; i < n_; ++i) variables_[i] = {program.lower[i], program.upper[i]};
    for (Index j = 0; j < linear_rows_; ++j) {
      columns_.row(j).head(n_) = program.rows[j].coefficients;
      variables_[n_ + j] = {program.rows[j].lower, program.rows[j].upper};
    }
    if (distance_row_ >= 0) variables_[n_ + distance_row_] = {-kInfinity, program.max_distance};
    if (norm_row_ >= 0) variables_[n_ + norm_row_] = {-kInfinity, program.max_norm};
    columns_.rightCols(m_).diagonal().setConstant(-1);
    free_.reserve(n_ + m_);
  }

  QuadraticSummary solve(const Vector& start) {
    start_from(start);
    double previous = kInfinity;
    double stride = 1;
    for (int update = 0; update < options_.max_multiplier_updates; ++update) {
      if (const QuadraticStatus status = minimise_lagrangian(); status != QuadraticStatus::optimal) return {status};
      const double residual = m_ == 0 ? 0 : residual_.cwiseAbs().maxCoeff();
      const bool slow = residual > kSlowRatio * previous;
      const bool at_last_penalty = penalty_ >= kLastPenalty;
      if (residual <= (slow && at_last_penalty ? options_.stalled_tolerance : options_.feasibility_tolerance))
        return {QuadraticStatus::optimal, solution()};
      // While every variable stays on its kink, x does not respond to the multipliers, so their step is doubled each
      // time. If x never responds, they pass every bound, and the rows cannot be met.
      stride = at_last_penalty && std::abs(residual - previous) < kStalledChange * residual ? 2 * stride : 1;
      multipliers_ += stride * penalty_ * residual_;
      if (multipliers_.cwiseAbs().maxCoeff() > kInfeasibleMultiplier) break;
      if (slow && !at_last_penalty) {
        penalty_ *= kPenaltyGrowth;
        factor_.clear();
        extend_factor();
      }
      previous = residual;
    }
    return {QuadraticStatus::infeasible};
  }

 private:
  struct Variable {
    double lower = 0;
    double upper = 0;
    // While free, the variable moves between these kinks, where its absolute-value term has this slope.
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

  [[nodiscard]] bool kinks_at_centre(Index i) const {
    return i < n_ && (distance_row_ >= 0 || program_.l1_weights[i] > 0);
  }
  [[nodiscard]] bool kinks_at_zero(Index i) const { return i < n_ && norm_row_ >= 0; }

  /// Starts from `start`, with each variable free unless it is on a kink.
  void start_from(const Vector& start) {
    x_.setZero();
    for (Index i = 0; i < n_; ++i) x_[i] = std::clamp(start[i], variables_[i].lower, variables_[i].upper);
    compute_residual();
    for (Index j = 0; j < m_; ++j)
      x_[n_ + j] = std::clamp(residual_[j], variables_[n_ + j].lower, variables_[n_ + j].upper);
    for (Index i = 0; i < n_ + m_; ++i) {
      const bool on_kink = x_[i] == variables_[i].lower || x_[i] == variables_[i].upper ||
                           (kinks_at_centre(i) && x_[i] == centre_[i]) || (kinks_at_zero(i) && x_[i] == 0);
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
    if (kinks_at_centre(i)) {
      const double side = side_of(centre_[i]);
      v.slope = side * scale_ * program_.l1_weights[i];
      if (distance_row_ >= 0) columns_(distance_row_, i) = side;
    }
    if (kinks_at_zero(i)) columns_(norm_row_, i) = side_of(0);
    free_.push_back(i);
  }

  [[nodiscard]] double hessian_entry(Index i, Index j) const {
    const Hessian& hessian = program_.hessian;
    return hessian.scale * hessian.base(i, j) + (i == j ? hessian.added_diagonal[i] : 0);
  }

  /// Adds to the factor of H + p A'A the rows of the variables that were freed since it was last extended.
  void extend_factor() {
    factor_.append(std::ssize(free_) - factor_.size(), [&](Index row, Index column) {
      const Index i = free_[row];
      const Index j = free_[column];
      double entry = i < n_ && j < n_ ? scale_ * hessian_entry(i, j) : 0;
      for (Index k = 0; k < m_; ++k) entry += penalty_ * columns_(k, i) * columns_(k, j);
      return i == j ? entry + kDamping * (entry + 1) : entry;
    });
  }

  void compute_residual() {
    const auto x = x_.head(n_);
    for (Index j = 0; j < linear_rows_; ++j) residual_[j] = columns_.row(j).head(n_).dot(x);
    if (distance_row_ >= 0) residual_[distance_row_] = (x - centre_).lpNorm<1>();
    if (norm_row_ >= 0) residual_[norm_row_] = x.lpNorm<1>();
    residual_ -= x_.tail(m_);
  }

  /// Computes the Lagrangian's gradient afresh, which clears the error that steps have left in it.
  void compute_gradient() {
    compute_residual();
    prices_ = multipliers_ + penalty_ * residual_;
    const Hessian& hessian = program_.hessian;
    smooth_.head(n_).noalias() = hessian.base * x_.head(n_);
    smooth_.head(n_) = scale_ * (hessian.scale * smooth_.head(n_) + hessian.added_diagonal.cwiseProduct(x_.head(n_)) +
                                 program_.linear);
    for (Index k = 0; k < std::ssize(free_); ++k) {
      const Index i = free_[k];
      gradient_[k] = smooth_[i] + variables_[i].slope + columns_.col(i).dot(prices_);
    }
  }

  /// The size below which the gradient is rounding error: a floor, and a few units in the last place of its two largest
  /// terms, which are the penalty's and the multipliers'. `extent` is 1 + sum |x_i|.
  [[nodiscard]] double gradient_tolerance(double extent) const {
    return 1e-11 + 1e-15 * (penalty_ * extent + 10 * multipliers_.lpNorm<1>());
  }

  /// Lists up to `most` fixed variables whose one-sided derivative is below -`tolerance`, steepest first.
  void find_candidates(double tolerance, std::size_t most) {
    candidates_.clear();
    for (Index i = 0; i < n_ + m_; ++i) {
      const Variable& v = variables_[i];
      if (v.free) continue;
      const Index rows = i < n_ ? linear_rows_ : m_;
      const double smooth = smooth_[i] + columns_.col(i).head(rows).dot(prices_.head(rows));
      for (const int direction : {1, -1}) {
        if (x_[i] == (direction > 0 ? v.upper : v.lower)) continue;
        double slope = direction * smooth;
        if (kinks_at_centre(i)) {
          const double price = scale_ * program_.l1_weights[i] + (distance_row_ >= 0 ? prices_[distance_row_] : 0);
          slope += away(x_[i], centre_[i], direction) * price;
        }
        if (kinks_at_zero(i)) slope += away(x_[i], 0, direction) * prices_[norm_row_];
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

  /// Minimises the Lagrangian for the present multipliers. The limit on passes is many times what any solve needs, and
  /// only ends a cycle that rounding error might cause.
  QuadraticStatus minimise_lagrangian() {
    int refinements = 0;
    for (Index pass = 0; pass < 1000 + 20 * (n_ + m_); ++pass) {
      if (n_ > kInterruptibleSize) check_cancellation();
      compute_gradient();
      const double extent = 1 + x_.head(n_).lpNorm<1>();
      if (!(extent < options_.unbounded_norm)) return QuadraticStatus::unbounded;
      const double tolerance = gradient_tolerance(extent);
      const Index count = std::ssize(free_);
      const double remaining = count == 0 ? 0 : gradient_.head(count).cwiseAbs().maxCoeff();
      // Until the free variables have settled, a fixed one's derivative may still change its sign. So it is freed only
      // if that is ten times their remaining gradient, and never before the first step.
      find_candidates(pass == 0 && remaining > tolerance ? kInfinity : 2 * tolerance + 10 * remaining,
                      std::max(kFewestFreed, free_.size()));
      if (candidates_.empty() && (remaining <= tolerance || ++refinements > kMaxRefinements))
        return QuadraticStatus::optimal;
      for (const Candidate& candidate : candidates_) {
        gradient_[std::ssize(free_)] = candidate.direction * candidate.slope;
        release(candidate.variable, candidate.direction);
      }
      extend_factor();
      descend();
    }
    return QuadraticStatus::not_converged;
  }

  [[nodiscard]] Vector solution() const {
    Vector result = x_.head(n_);
    for (Index i = 0; i < n_; ++i) {
      for (const double kink : {variables_[i].lower, variables_[i].upper, 0.0, centre_[i]}) {
        if (std::abs(result[i] - kink) < kKinkTolerance) result[i] = kink;
      }
    }
    return result;
  }

  const QuadraticProgram& program_;
  const QuadraticOptions& options_;
  const Vector& centre_;
  double scale_;
  Index n_;  // the size of x, which comes before the slacks among the variables
  Index linear_rows_;
  Index distance_row_;
  Index norm_row_;
  Index m_;  // rows, and so slacks
  std::vector<Variable> variables_;
  Matrix columns_;  // each variable's effect on each row, on its present piece
  Vector x_;
  Vector smooth_;  // the gradient of the quadratic and linear terms
  Vector residual_;
  Vector multipliers_;
  Vector prices_;    // y + p r, the Lagrangian's derivative with respect to each row
  Vector gradient_;  // in the order of free_, as are step_ and factor_
  Vector step_;
  Cholesky factor_;
  std::vector<Index> free_;
  std::vector<Candidate> candidates_;
  double penalty_ = kFirstPenalty;
};

}  // namespace

QuadraticSummary solve_quadratic(const QuadraticProgram& program, const Vector& start,
                                 const QuadraticOptions& options) {
  if ((program.lower.array() > program.upper.array()).any()) return {QuadraticStatus::infeasible};
  return ActiveSetSolver(program, options).solve(start);
}

}  // namespace ballast::solve
