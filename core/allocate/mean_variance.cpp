#include "core/allocate/mean_variance.h"

#include <cmath>

#include "core/allocate/minimise.h"
#include "core/base/errors.h"
#include "core/base/root.h"
#include "core/base/text.h"

namespace ballast::allocate {
namespace {

/// With costs or a cap most weights stay where they are; without, most end on their lower bound, or none has one.
Vector likely_start(const Problem& problem) {
  if (std::isfinite(problem.tradable) || !problem.limits.cost.isZero(0)) return problem.held;
  return Vector::Zero(problem.size());
}

/// The weights that expect most. A trace of risk aversion makes them unique.
Vector greediest(const Problem& problem, const Vector& mean, const Vector& cost) {
  const double aversion = 1e-7 * mean.cwiseAbs().maxCoeff() / std::max(problem.covariance.diagonal().maxCoeff(), 1e-12);
  return minimise(problem, {aversion * problem.covariance, -mean, cost}, likely_start(problem));
}

}  // namespace

Vector mean_variance(const Problem& problem, const Vector& mean, double risk_aversion) {
  return minimise(problem, {2 * risk_aversion * problem.covariance, -mean, problem.limits.cost}, likely_start(problem));
}

Vector for_target_return(const Problem& problem, const Vector& excess, double cash_rate, double target,
                         double risk_aversion) {
  const Vector none = Vector::Zero(problem.size());
  Vector safest = mean_variance(problem, none, risk_aversion);
  if (cash_rate + excess.dot(safest) >= target) return safest;
  if (problem.lower.allFinite() || std::isfinite(problem.limits.max_gross)) {
    const double most = cash_rate + excess.dot(greediest(problem, excess, none));
    if (most < target) {
      throw Refused("INFEASIBLE", "the highest attainable expected return is {} a year, but target_return is {}",
                    percent(12 * most), percent(12 * target));
    }
  }
  std::vector<Row> rows = problem.limits.rows;
  const double scale = 1 / std::max(excess.cwiseAbs().maxCoeff(), 1e-12);
  rows.push_back({"the expected return", scale * excess, scale * (target - cash_rate), kInfinity});
  return minimise(problem, rows, {2 * risk_aversion * problem.covariance, none, problem.limits.cost}, safest);
}

Vector for_target_volatility(const Problem& problem, const Vector& mean, double target) {
  Limits limits = problem.limits;
  limits.max_volatility = std::min(limits.max_volatility, target);
  Problem capped(limits, problem.held, problem.covariance);
  capped.lower = problem.lower;
  capped.upper = problem.upper;
  capped.tradable = problem.tradable;
  if (problem.lower.allFinite() || std::isfinite(limits.max_gross)) return greediest(capped, mean, limits.cost);
  return mean_variance(capped, mean, 1e-3);
}

// The best ratio lies on the mean-variance frontier, at the risk aversion g for which 2 g variance = gain. The ratio
// rises with g before that point and falls after it.
Vector max_sharpe(const Problem& problem, const Vector& excess) {
  Vector cost = problem.limits.cost;
  Vector weights = likely_start(problem);
  const auto gain = [&] { return excess.dot(weights) - cost.dot((weights - problem.held).cwiseAbs()); };
  const auto overshoot = [&](double log_aversion) {
    const double aversion = std::exp(log_aversion);
    weights = minimise(problem, {2 * aversion * problem.covariance, -excess, cost}, weights);
    const double penalty = 2 * aversion * weights.dot(problem.covariance * weights);
    // Where the weights merely scale with g, every point is a root; the bias picks the one that is most invested.
    return (penalty - gain() + 1e-18) / (penalty + std::abs(gain()) + 1e-18) + 3e-9;
  };
  const double first = std::log(std::max(excess.cwiseAbs().maxCoeff(), 1e-9) / problem.covariance.diagonal().mean());
  for (int attempt = 0; attempt < 2; ++attempt) {
    overshoot(find_root(overshoot, first, 0.7, 16, 1e-9).at);
    if (gain() > 0) return weights;
    cost.setZero();  // trades that the limits force may cost more than a month earns
  }
  throw Refused("NO_POSITIVE_RETURN",
                "no portfolio inside the mandate is expected to earn more than the cash rate, so the best Sharpe "
                "ratio would reward risk; use min-variance, or other expected returns");
}

Vector max_diversification(const Problem& problem) {
  constexpr double kMonthlySharpe = 0.1;  // matters only against costs
  return max_sharpe(problem, kMonthlySharpe * problem.covariance.diagonal().cwiseSqrt());
}

}  // namespace ballast::allocate
