// Below, r is an asset's daily return in forecast deviations, m the market's, and e = (r - b m) / sqrt(1 - b^2) the
// residual. The forecast gives each a variance of one, and e no correlation with m, so every average of them tells how
// the forecast may be off. Small sums keep the logarithms and quotients finite, and the factors and offsets bring each
// feature to a spread of about one around zero.

#include "core/learn/nsrdmm/asset_features.h"

#include <array>
#include <cmath>

#include "core/base/cancellation.h"
#include "core/base/errors.h"
#include "core/forecast/moments.h"
#include "core/forecast/neighbours.h"
#include "core/learn/nsrdmm/earnings.h"

namespace ballast::learn::nsrdmm {
namespace {

using forecast::kWindow;

/// The averages over time. The first seven decay, with half-lives of 3, 11, 23, 46, 173, 346 and 1,386 days. Then come
/// the last year but for its last month; and for one to four quarters ago, the month that began then and the quarter
/// around it.
enum Average : std::uint8_t { kDays, kWeeks, kMonth, kMonths, kYear, kYears, kAll, kMomentum, kSeasons };
constexpr Index kAverages = kSeasons + 8;
constexpr std::array kDecays = {0.8, 0.94, 0.97, 0.985, 0.996, 0.998, 0.9995};
constexpr Index kYearDays = 252;

/// What is averaged.
enum Quantity : std::uint8_t {
  kReturn,
  kSize,
  kSquare,
  kSignedSquare,
  kResidual,
  kResidualSize,
  kResidualRoot,
  kResidualSquare,
  kResidualLagged,
  kJumps,
  kRobustProduct,
  kRobustMarket,
  kMarketProducts,  // One for each Beta.
};

/// The days that a beta rests on: all alike, calm ones more, turbulent ones more, or those when the market fell. The
/// last two are the betas on the day before's market and on its square.
enum Beta : std::uint8_t { kPlain, kCalm, kTurbulent, kFalling, kLagged, kConvex, kBetas };

/// An asset's neighbours are weighted by softmax(this x correlation): 0.1 more correlation gives e times the weight.
constexpr double kAttentionSharpness = 10;
/// Where risk has factors, only this many assets with like loadings are weighed, which keeps the time near linear.
constexpr std::size_t kMostNeighbours = 40;

Table make_weights() {
  Table weights = Table::Zero(kWindow, kAverages);
  for (Index k = 0; k < std::ssize(kDecays); ++k) {
    const Vector decay = forecast::Decay(kDecays[k]).last(kWindow);
    weights.col(k) = (decay.array() > 1e-12).select(decay, 0).cast<float>();  // Subnormal numbers are slow.
  }
  weights.col(kMomentum).segment(kWindow - kYearDays, kYearDays - kMonthDays).setOnes();
  for (Index k = 0; k < 4; ++k) {
    const Index start = kWindow - (k + 1) * kYearDays / 4;
    weights.col(kSeasons + 2 * k).segment(start, kMonthDays).setOnes();
    weights.col(kSeasons + 2 * k + 1).segment(start - kMonthDays, Index{3} * kMonthDays).setOnes();
  }
  return weights;
}

Line day_before(const Line& values) {
  Line before = Line::Zero(values.size());
  before.tail(values.size() - 1) = values.head(values.size() - 1);
  return before;
}

/// A moving average that takes up `speed` of each new value, kept above a tenth of their mean.
Line moving_level(const Line& values, double speed) {
  return forecast::running_variance(values.transpose().cast<double>(), speed).transpose().cast<float>().array() + 1e-6F;
}

/// Writes one asset's features in order.
class FeatureWriter {
 public:
  explicit FeatureWriter(float* row) : row_(row) {}

  void put(double value) {
    if (count_ == kAssetFeatures) throw InternalError("FEATURE_COUNT", "there are more than {} features", count_);
    row_[count_++] = static_cast<float>(value);
  }

 private:
  float* row_;
  Index count_ = 0;
};

class Describer {
 public:
  Describer(const market::MarketView& view, const Matrix& aligned, const MarketSplit& split)
      : aligned_(aligned),
        split_(split),
        returns_(view.returns(aligned.rows())),
        weights_(all_weights().bottomRows(aligned.rows())),
        days_(weights_.colwise().sum()),
        scales_(std::sqrt(double{kMonthDays}) * split.deviations.cwiseInverse()),
        market_((aligned * scales_ / split.sum_deviation).transpose().cast<float>()),
        regressors_(Index{kBetas}, aligned.rows()),
        quantities_(kMarketProducts + Index{kBetas}, aligned.rows()) {
    for (const Date date : view.dates(aligned.rows())) ages_.push_back(static_cast<int>((view.as_of() - date).count()));
    const Line level = moving_level(market_.square(), 0.06);
    regressors_ << market_, market_ / level, market_ * level, market_.min(0), day_before(market_), market_.square();
    market_squares_ = averages(regressors_.rowwise() * market_);
    market_squares_.row(kLagged) = market_squares_.row(kPlain);
    market_squares_.row(kConvex) = 2 * market_squares_.row(kPlain).pow(1.5F);
    correlations_ = {split.mean_correlations, mean_correlations(kYears), mean_correlations(kMonth)};
  }

  void describe(Index asset, FeatureWriter out) {
    const Line r = (scales_[asset] * aligned_.col(asset)).transpose().cast<float>();
    const Line e =
        (r - static_cast<float>(split_.loadings[asset]) * market_) / static_cast<float>(split_.residuals[asset]);
    const Line surprises = squared_surprises(e, asset);
    // A day whose residual is large is most often the company's own news, and counts less in the robust beta.
    const float outlier = 2 * (e.square() * weights_.col(kYear).transpose()).sum() / days_[kYear] + 1e-6F;
    const Line robust = market_ * outlier / (outlier + e.square());
    quantities_ << r, r.abs(), r.square(), r * r.abs(), e, e.abs(), e.abs().sqrt(), e.square(), e * day_before(e),
        (surprises - 3).max(0).min(12), e * robust, market_ * robust, regressors_.rowwise() * e;
    const Table means = averages(quantities_);
    describe_return(means, asset, out);
    describe_betas(means, out);
    describe_residual(means, asset, out);
    out.put(std::log1p(fall_from_high(r) / 8));
    describe_earnings(earnings_outlook(surprises, ages_), out);
    out.put(std::log(means(kJumps, kYears) + 0.05) + 0.7);
  }

 private:
  static const Table& all_weights() {
    static const Table weights = make_weights();
    return weights;
  }

  [[nodiscard]] Table averages(const Table& quantities) const {
    return product(quantities, weights_).rowwise() / days_.max(1e-9F);
  }

  /// An average return over its standard error, divided by three.
  [[nodiscard]] double trend(float mean, Average average) const { return mean * std::sqrt(2 * days_[average]) / 3; }

  /// Each asset's mean sample correlation with the others. It is its covariance with the sum of them all, each in its
  /// own deviations, so no matrix is formed.
  [[nodiscard]] Vector mean_correlations(Average average) const {
    const Vector weights = weights_.col(average).cast<double>();
    const Vector scales = forecast::inverse_roots(
        Vector::NullaryExpr(aligned_.cols(), [&](Index i) { return weights.dot(aligned_.col(i).cwiseAbs2()); }));
    const Vector sums = scales.cwiseProduct(aligned_.transpose() * weights.cwiseProduct(aligned_ * scales));
    return (sums.array() - 1) / std::max(static_cast<double>(aligned_.cols()) - 1, 1.0);
  }

  /// Each squared residual over the variance of the ordinary days before it, up to eight deviations.
  [[nodiscard]] Line squared_surprises(const Line& residuals, Index asset) const {
    const Line sizes = residuals.abs().min(4 * residuals.abs().mean());
    Line level = day_before(moving_level(sizes, 0.04));
    level[0] = sizes.mean() + 1e-6F;
    // The floor of the moving level raises it by a tenth.
    Line squares = (residuals / (kAbsoluteToDeviation / 1.1F * level)).square().min(64);
    if (returns_.complete) return squares;
    return (returns_.spans.col(asset).transpose().array() > 0).select(squares, -1);
  }

  /// The fall of the log price from its high of the last year, in daily deviations.
  static float fall_from_high(const Line& returns) {
    float fall = 0;
    for (const float change : returns.tail(std::min(kYearDays, returns.size()))) fall = std::max(0.0F, fall - change);
    return fall;
  }

  void describe_return(const Table& means, Index asset, FeatureWriter& out) const {
    const Line squares = means.row(kSquare) + 0.01F;
    for (const Average k : {kDays, kWeeks, kMonths, kYear}) out.put(std::log(squares[k]) / 2);
    for (const Average k : {kDays, kWeeks, kMonths, kYear, kAll})
      out.put(std::log(kAbsoluteToDeviation * means(kSize, k) + 0.02));
    for (const Average k : {kDays, kWeeks, kMonths, kYear}) out.put(trend(means(kReturn, k), k));
    for (const Average k : {kWeeks, kMonths}) out.put(means(kSignedSquare, k) / squares[k]);
    for (Index k = kSeasons; k < kAverages; k += 2)
      out.put(days_[k] > 10 ? std::log(squares[k] / squares[k + 1]) / 2 : 0);
    out.put(-std::log(kTypicalDeviation * scales_[asset]));
    // A stock's mean correlation is near 0.3.
    for (const Vector& correlations : correlations_) out.put(3 * (correlations[asset] - 0.3));
  }

  /// The residual's betas, which are the errors of the forecast's.
  void describe_betas(const Table& means, FeatureWriter& out) const {
    const auto put = [&](Beta beta, Average k, double ridge) {
      out.put(2 * means(kMarketProducts + Index{beta}, k) / (market_squares_(beta, k) + ridge));
    };
    for (const Average k : {kWeeks, kMonth, kMonths, kYear, kAll}) put(kPlain, k, 0.1);
    for (const Average k : {kMonths, kYears}) put(kCalm, k, 0.01);
    for (const Average k : {kMonth, kYear}) out.put(2 * means(kRobustProduct, k) / (means(kRobustMarket, k) + 0.05));
    put(kFalling, kYear, 0.02);
    put(kTurbulent, kAll, 0.01);
    put(kLagged, kYears, 0.01);
    put(kConvex, kYear, 0.01);
  }

  void describe_residual(const Table& means, Index asset, FeatureWriter& out) const {
    constexpr double kMeanRoot = 0.82;  // Of a standard normal variable's size.
    for (const Average k : {kDays, kWeeks, kMonths, kYear, kAll})
      out.put(std::log(kAbsoluteToDeviation * means(kResidualSize, k) + 0.02));
    for (const Average k : {kWeeks, kMonths, kYear}) out.put(std::log(means(kResidualSquare, k) + 0.01) / 2);
    for (const Average k : {kWeeks, kMonth, kYear}) out.put(2 * std::log(means(kResidualRoot, k) / kMeanRoot + 0.02));
    for (const Average k : {kDays, kWeeks, kMonths, kYear, kAll}) out.put(trend(means(kResidual, k), k));
    out.put(means(kResidual, kMomentum) * std::sqrt(days_[kMomentum]) / 2);
    out.put(3 * means(kResidualLagged, kYears) / (means(kResidualSquare, kYears) + 0.01));
    const double residual = split_.residuals[asset];
    out.put(std::log(residual));
    out.put(2 * split_.loadings[asset] - 1);
    out.put(std::log(split_.unexplained[asset] / (residual * residual) + 0.02) / 2);
  }

  static void describe_earnings(const EarningsOutlook& outlook, FeatureWriter& out) {
    const double ahead = outlook.next_month - 1.0 / 3;
    out.put(2 * ahead);
    out.put(ahead * outlook.mean_square / 7);
    out.put(ahead * outlook.typical / 5);
    out.put((outlook.last_month - 1.0 / 3) * outlook.mean_square / 10);
    out.put(3 * std::log1p(outlook.next_month * outlook.mean_square / kMonthDays) - 0.5);
    out.put(std::log1p(outlook.mean_square) - 2);
    out.put(outlook.certainty - 1);
  }

  const Matrix& aligned_;
  const MarketSplit& split_;
  market::Returns returns_;
  Eigen::Ref<const Table> weights_;  // A row for each day, and a column for each Average.
  Line days_;                        // The sum of each column.
  Vector scales_;                    // One over each asset's daily deviation.
  Line market_;
  std::vector<int> ages_;
  Table regressors_;      // A row for each Beta.
  Table market_squares_;  // What each Beta is divided by, under each Average.
  std::array<Vector, 3> correlations_;
  Table quantities_;
};

}  // namespace

Table asset_features(const market::MarketView& view, const Matrix& aligned, const MarketSplit& split) {
  Table features = Table::Zero(view.size(), kAssetFeatures);
  if (aligned.rows() == 0) return features;
  Describer describer(view, aligned, split);
  for (Index i = 0; i < view.size(); ++i) {
    check_cancellation();
    describer.describe(i, FeatureWriter(&features(i, 0)));
  }
  return features.max(-5).min(5);
}

Table neighbour_features(const Table& features, const forecast::RiskModel& risk, const MarketSplit& split) {
  const Index count = features.rows();
  if (count == 1) return features;
  const auto attention = [&](Index i, Index j) {
    const double correlation = risk.covariance(i, j) / (split.deviations[i] * split.deviations[j]);
    return i == j ? 0 : static_cast<float>(std::exp(kAttentionSharpness * correlation));
  };
  if (risk.factors() == nullptr) {
    const Table weights = Table::NullaryExpr(count, count, attention);
    return product(weights, features).colwise() / weights.rowwise().sum();
  }
  const auto neighbours = forecast::nearest_neighbours(risk.factors()->loadings, kMostNeighbours);
  Table means(count, features.cols());
  for (Index i = 0; i < count; ++i) {
    // The trace of weight on itself is for an asset that has no loadings, and so no neighbours.
    float total = 1e-12F;
    means.row(i) = total * features.row(i);
    for (const Index j : neighbours[i]) {
      const float weight = attention(i, j);
      means.row(i) += weight * features.row(j);
      total += weight;
    }
    means.row(i) /= total;
  }
  return means;
}

}  // namespace ballast::learn::nsrdmm
