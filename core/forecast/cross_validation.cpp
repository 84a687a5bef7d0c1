#include "core/forecast/cross_validation.h"

#include <array>
#include <cmath>

#include "core/solve/symmetric_eigen.h"

namespace ballast::forecast {
namespace {

/// More folds cost more and forecast no better.
constexpr Index kFolds = 3;
/// Rows go to the folds in turn, so that each fold has old and new ones alike. They go a week at a time, since
/// neighbouring days are not independent; in a history shorter than kRowsForWeeks they go one by one.
constexpr Index kWeek = 5;
constexpr Index kRowsForWeeks = 100;

/// The fast weights' share in the correlations, and how far the leading direction follows its own recent variance.
/// Both were chosen on stocks and funds up to 2016-03.
constexpr double kFastCorrelationShare = 0.2;
constexpr double kRecentMarketPower = 0.6;

struct HeldOutSpectrum {
  solve::Eigensystem sample;
  Vector held_out;  // The variance of each direction.

  [[nodiscard]] Matrix moments() const {
    // A trace of variance keeps the matrix definite when two assets are the same.
    return weighted_gram(RowMatrix(sample.vectors.transpose()), held_out.cwiseMax(1e-7 * held_out.mean()));
  }
};

// The k-th direction's variance is the sum, over the folds, of a fold's variance along the k-th direction of the
// others.
HeldOutSpectrum held_out_spectrum(const RowMatrix& returns, const Vector& weights) {
  const Index run = returns.rows() < kRowsForWeeks ? 1 : kWeek;
  std::array<std::vector<Index>, kFolds> rows;
  for (Index age = 0; age < returns.rows(); ++age) rows[age / run % kFolds].push_back(returns.rows() - 1 - age);
  std::array<Matrix, kFolds> folds;
  Matrix whole = Matrix::Zero(returns.cols(), returns.cols());
  for (Index k = 0; k < kFolds; ++k)
    whole += folds[k] = weighted_gram(RowMatrix(returns(rows[k], Eigen::placeholders::all)), Vector(weights(rows[k])));
  HeldOutSpectrum spectrum{solve::symmetric_eigen(whole), Vector::Zero(returns.cols())};
  for (const Matrix& fold : folds) {
    const RowMatrix directions = solve::symmetric_eigen(whole - fold).vectors.transpose();
    spectrum.held_out += times(directions, fold.transpose()).cwiseProduct(directions).rowwise().sum();
  }
  return spectrum;
}

}  // namespace

Matrix cross_validated_moments(const RowMatrix& returns, const Vector& weights) {
  return held_out_spectrum(returns, weights).moments();
}

// Each day is divided by the assets' common volatility at the time, so that a crisis does not dominate. One divisor for
// them all keeps a fund the sum of its parts. When volatility rises it is mostly the leading direction's that does, so
// that direction is then raised against the rest, and the difference of two twins does not grow with the market's risk.
Matrix cross_validated_covariance(const Matrix& aligned, const Vector& variances, const Memory& memory) {
  const Index rows = aligned.rows();
  const Index count = aligned.cols();
  if (count == 1 || rows < kFolds) return variances.asDiagonal();
  // Three terms of e^x - 1 are exact to a thousandth for a move of 30%, and far cheaper than the function.
  const Matrix standard = (aligned.array() * (1 + aligned.array() * (0.5 + aligned.array() / 6))).matrix() *
                          inverse_roots(variances).asDiagonal();
  const Vector squares = standard.cwiseAbs2() * Vector::Ones(count);
  const Vector weights = memory.blend(kFastCorrelationShare, rows).cwiseQuotient(running_variance(squares, 0.06));
  const Vector usual = standard.cwiseAbs2().transpose() * weights;
  HeldOutSpectrum spectrum = held_out_spectrum(standard * inverse_roots(usual).asDiagonal(), weights);

  const Vector recent = memory.blend(kFastShare, rows);
  const double leading = recent.dot((standard * spectrum.sample.vectors.col(0)).cwiseAbs2());
  const double recent_odds = leading / (recent.dot(squares) - leading);
  const double usual_odds = spectrum.sample.values[0] / spectrum.sample.values.tail(count - 1).sum();
  // The odds are not numbers if the assets are all the same, or none moves.
  if (const double ratio = recent_odds / usual_odds; ratio > 1e-2 && ratio < 1e2)
    spectrum.held_out[0] *= std::pow(ratio, kRecentMarketPower);
  const Vector deviations = usual.cwiseProduct(variances).cwiseSqrt();
  return deviations.asDiagonal() * spectrum.moments() * deviations.asDiagonal();
}

}  // namespace ballast::forecast
