#include "core/forecast/stretch_regression.h"

#include <algorithm>

#include "core/base/cholesky.h"

namespace ballast::forecast {
namespace {

/// A regressor is added if it explains this many times the residual variance: four standard errors, since it was picked
/// as one of the most alike among all the assets.
constexpr double kLeastGain = 16;
/// Each coefficient needs this many returns.
constexpr Index kReturnsPerTerm = 6;

struct LeastSquares {
  std::vector<Index> terms;
  Vector coefficients;
  double residual_squares;
};

/// `moments` are the weighted cross products of the terms and, last, of the returns.
LeastSquares solve_for(const Matrix& moments, std::vector<Index> terms) {
  const Index returns = moments.rows() - 1;
  Matrix normal = moments(terms, terms);
  normal.diagonal().array() += 1e-10 * normal.diagonal().array() + 1e-200;  // One regressor may repeat another.
  const Vector cross = moments.col(returns)(terms);
  Vector coefficients = cross;
  Cholesky(normal).solve(coefficients);
  const double total = moments(returns, returns);
  return {std::move(terms), coefficients, std::max(total - cross.dot(coefficients), 1e-9 * total)};
}

LeastSquares select_terms(const Matrix& moments, Index lags, Index returns) {
  const auto with = [&](std::vector<Index> terms, Index regressor) {
    for (Index lag = 0; lag < lags; ++lag) terms.push_back(regressor * lags + lag);
    return solve_for(moments, std::move(terms));
  };
  LeastSquares fit = with({}, 0);
  while (kReturnsPerTerm * (std::ssize(fit.terms) + lags) <= returns) {
    LeastSquares best = fit;
    for (Index regressor = 1; regressor < (moments.rows() - 1) / lags; ++regressor) {
      if (std::ranges::count(fit.terms, regressor * lags) > 0) continue;
      if (LeastSquares wider = with(fit.terms, regressor); wider.residual_squares < best.residual_squares)
        best = std::move(wider);
    }
    const double variance = best.residual_squares / static_cast<double>(returns - std::ssize(best.terms));
    if (fit.residual_squares - best.residual_squares <= kLeastGain * variance) break;
    fit = std::move(best);
  }
  return fit;
}

}  // namespace

double sum_over(const Stretch& stretch, const Eigen::Ref<const Vector>& column, Index lag) {
  double sum = 0;
  for (Index row = std::max<Index>(stretch.first - lag, 0); row <= stretch.last - lag; ++row) sum += column[row];
  return sum;
}

StretchFit regress(std::span<const Stretch> stretches, const Matrix& regressors, int longest_lag,
                   const Vector& row_weights) {
  const Index count = std::ssize(stretches);
  const Index lags = longest_lag + 1;
  const Index terms = regressors.cols() * lags;
  StretchFit result{Vector::Zero(regressors.cols()), Matrix::Zero(regressors.rows(), longest_lag), Vector::Zero(count),
                    Vector(count)};
  RowMatrix table(count, terms + 1);
  for (Index k = 0; k < count; ++k) {
    const Stretch& stretch = stretches[k];
    result.weights[k] = row_weights[stretch.last] / static_cast<double>(stretch.length());
    table(k, terms) = stretch.value;
  }
  if (count < kReturnsPerTerm * lags) return result;
  for (Index term = 0; term < terms; ++term) {
    const Eigen::Ref<const Vector> column = regressors.col(term / lags);
    for (Index k = 0; k < count; ++k) table(k, term) = sum_over(stretches[k], column, term % lags);
  }
  const LeastSquares fit = select_terms(weighted_gram(table, result.weights), lags, count);
  for (Index k = 0; k < std::ssize(fit.terms); ++k) {
    result.betas[fit.terms[k] / lags] += fit.coefficients[k];
    if (const Index lag = fit.terms[k] % lags; lag > 0)
      result.lagged_parts.col(lag - 1) += fit.coefficients[k] * regressors.col(fit.terms[k] / lags);
    result.fitted += fit.coefficients[k] * table.col(fit.terms[k]);
  }
  return result;
}

}  // namespace ballast::forecast
