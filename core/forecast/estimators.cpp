#include "core/forecast/estimators.h"

#include <algorithm>
#include <cmath>

#include "core/base/errors.h"
#include "core/forecast/moments.h"
#include "core/forecast/two_speed.h"

namespace ballast::forecast {
namespace {

using market::MarketView;

/// The sample window's returns less each asset's mean, scaled so that the mean square of a column over all rows is
/// that asset's variance over the periods that it covers.
RowMatrix centred_window(const MarketView& view) {
  const double months = view.frequency() == market::Frequency::daily ? 36 : 60;
  const market::Returns returns = view.returns(std::lround(months * periods_per_month(view.frequency())));
  const Index rows = returns.values.rows();
  const Vector covered = coverage(returns, Vector::Ones(rows));
  const Vector mean = returns.values.colwise().sum().transpose().cwiseQuotient(covered);
  const Vector scale = (static_cast<double>(rows) / covered.array()).sqrt();
  return (returns.values - returns.spans.cast<double>() * mean.asDiagonal()) * scale.asDiagonal();
}

template <ShrinkageTarget kTarget>
Matrix shrunk_covariance(const MarketView& view) {
  return periods_per_month(view.frequency()) * ledoit_wolf(centred_window(view), kTarget).covariance;
}

class StatisticalForecaster final : public Forecaster {
 public:
  using Estimate = Matrix (*)(const MarketView&);
  explicit StatisticalForecaster(Estimate estimate) : estimate_(estimate) {}

  [[nodiscard]] Forecast forecast(const MarketView& view) const override {
    return {.risk = RiskModel(estimate_(view))};
  }

 private:
  Estimate estimate_;
};

const std::vector<std::pair<std::string, std::shared_ptr<const Forecaster>>>& table() {
  static const std::vector<std::pair<std::string, std::shared_ptr<const Forecaster>>> rows = {
      {"two-speed", std::make_shared<StatisticalForecaster>(two_speed_covariance)},
      {"ewma", std::make_shared<StatisticalForecaster>(ewma_covariance)},
      {"sample", std::make_shared<StatisticalForecaster>(sample_covariance)},
      {"ledoit-wolf",
       std::make_shared<StatisticalForecaster>(shrunk_covariance<ShrinkageTarget::constant_correlation>)},
      {"ledoit-wolf-identity", std::make_shared<StatisticalForecaster>(shrunk_covariance<ShrinkageTarget::identity>)},
  };
  return rows;
}

}  // namespace

const std::vector<std::string>& estimator_names() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all;
    for (const auto& row : table()) all.push_back(row.first);
    return all;
  }();
  return names;
}

std::shared_ptr<const Forecaster> estimator(const std::string& name) {
  for (const auto& row : table()) {
    if (row.first == name) return row.second;
  }
  throw InternalError("UNKNOWN_ESTIMATOR", "there is no estimator called {}", name);
}

Matrix sample_covariance(const MarketView& view) {
  const RowMatrix centred = centred_window(view);
  const double weight = periods_per_month(view.frequency()) / static_cast<double>(centred.rows() - 1);
  return weighted_gram(centred, Vector::Constant(centred.rows(), weight));
}

// The intensity is (pi - rho) / (T gamma): pi sums the asymptotic variances of the sample's entries, rho their
// covariances with the target's, and gamma is the squared distance between the two. Each sum over pairs of assets is
// a product of sums over assets, so only the sample itself costs more than T n.
Shrinkage ledoit_wolf(const RowMatrix& returns, ShrinkageTarget target) {
  const auto periods = static_cast<double>(returns.rows());
  const auto n = static_cast<double>(returns.cols());
  const RowMatrix x = returns.rowwise() - returns.colwise().mean();
  const Matrix sample = weighted_gram(x, Vector::Constant(x.rows(), 1 / periods));
  const double pi = x.rowwise().squaredNorm().squaredNorm() / periods - sample.squaredNorm();

  Matrix prior = Matrix::Identity(x.cols(), x.cols()) * (sample.trace() / n);
  double rho = 0;
  if (target == ShrinkageTarget::constant_correlation) {
    const Vector deviation = sample.diagonal().cwiseSqrt();
    const Vector inverse = (deviation.array() > 0).select(deviation.cwiseInverse(), 0);
    const auto moving = static_cast<double>((deviation.array() > 0).count());
    const double correlation = moving < 2 ? 0 : (inverse.dot(sample * inverse) - moving) / (moving * (moving - 1));
    prior = correlation * deviation * deviation.transpose();
    prior.diagonal() = sample.diagonal();
    const double diagonal = x.array().square().square().sum() / periods - sample.diagonal().squaredNorm();
    const double all_pairs =
        (x.array().cube().matrix() * inverse).dot(x * deviation) / periods - deviation.dot(sample * deviation);
    rho = diagonal + correlation * (all_pairs - diagonal);
  }
  const double gamma = (sample - prior).squaredNorm();
  const double intensity = gamma > 0 ? std::clamp((pi - rho) / (periods * gamma), 0.0, 1.0) : 0;
  return {intensity * prior + (1 - intensity) * sample, intensity};
}

}  // namespace ballast::forecast
