// An asset whose returns are missing, span several rows, or lag others' is rebuilt from those that need less repair:
//
//   aligned_i(t) = sum_j beta_ij aligned_j(t) + s_i residual_i(t).
//
// The regressors j are the mean of the assets that are aligned already, and the few of them that are most like i. The
// betas come from the stretches of rows that i's own returns cover; for an asset that lags, each is the sum of the
// coefficients on the same rows and on the rows before, so that the lagged covariance is added to the covariance.
//
// A residual stands on the last row of its stretch. Rows that no return covers, such as those before a listing, reuse
// the asset's own residuals in turn. Where the regressors' timing differs from the asset's, a residual holds some of
// their move and gives it back on the next stretch. The first sum has that move already, and s_i takes it out again, so
// that the asset's variance stays what it was.

#include "core/forecast/alignment.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "core/base/cancellation.h"
#include "core/base/currency.h"
#include "core/forecast/leads.h"
#include "core/forecast/stretch_regression.h"

namespace ballast::forecast {
namespace {

/// A price that is unchanged on more than this share of its rows is being repeated between real quotes.
constexpr double kStaleShare = 0.25;
/// An asset whose residual has less than this share of its variance is a near twin of its closest regressor.
constexpr double kTwinResidualShare = 0.03;
/// With a neighbour that is more correlated than this, returns are measured between the dates that both were quoted.
constexpr double kPartnerCorrelation = 0.5;
/// Too few rows to tell a lead, or to fit anything.
constexpr Index kFewestRows = 8;

/// The asset's returns, or nothing if it has an ordinary one on every row.
std::optional<std::vector<Stretch>> irregular_stretches(const market::Returns& returns, const Matrix& values,
                                                        Index asset) {
  const Index rows = values.rows();
  const bool complete = returns.complete || (returns.spans.col(asset).array() == 1).all();
  const Index quotes = complete ? rows : (returns.spans.col(asset).array() > 0).count();
  const Index moves = (values.col(asset).array() != 0).count();
  const bool stale = static_cast<double>(quotes - moves) > kStaleShare * static_cast<double>(quotes);
  if (complete && !stale) return std::nullopt;
  std::vector<Stretch> stretches;
  for (Index row = 0; row < rows; ++row) {
    const Index span = returns.spans(row, asset);
    if (span == 0 || span > row + 1) continue;
    const Stretch stretch{row - span + 1, row, values(row, asset)};
    if (stale && !stretches.empty() && stretches.back().value == 0 && stretches.back().last + 1 == stretch.first) {
      stretches.back() = {stretches.back().first, row, stretch.value};
    } else {
      stretches.push_back(stretch);
    }
  }
  return stretches;
}

/// Joins the stretches that end in the middle of one of the partner's. If that would leave too few, none are joined.
std::vector<Stretch> on_shared_dates(const std::vector<Stretch>& own, const std::vector<Stretch>& partner, Index rows) {
  std::vector<bool> unquoted(rows, false);
  for (const Stretch& stretch : partner)
    std::fill(unquoted.begin() + stretch.first, unquoted.begin() + stretch.last, true);
  std::vector<Stretch> joined;
  for (const Stretch& stretch : own) {
    if (!joined.empty() && unquoted[joined.back().last] && joined.back().last + 1 == stretch.first) {
      joined.back() = {joined.back().first, stretch.last, joined.back().value + stretch.value};
    } else {
      joined.push_back(stretch);
    }
  }
  return 4 * joined.size() >= own.size() ? joined : own;
}

/// Each stretch's residual on its last row, and on each row that none covers, the residual of a row that one does.
/// Assets start from different `offset`s, so that the repeats add nothing to the evidence that they move together.
Vector spread_residuals(const std::vector<Stretch>& stretches, const Vector& fitted, Index rows, Index offset) {
  Vector residuals = Vector::Constant(rows, NAN);
  std::vector<double> known;
  for (Index k = 0; k < fitted.size(); ++k) {
    const Stretch& stretch = stretches[k];
    for (Index row = stretch.first; row <= stretch.last; ++row)
      known.push_back(residuals[row] = row == stretch.last ? stretch.value - fitted[k] : 0);
  }
  for (double& residual : residuals) {
    if (std::isnan(residual)) residual = known.empty() ? 0 : known[offset++ % known.size()];
  }
  return residuals;
}

/// The s of the formula above. `common` is its first sum.
///
/// A mere delay changes no variance, so what it does to the weighted sums is taken out. The variance that is moved
/// rests on the betas, and is no better known than they are: between near twins its error is larger than the whole
/// residual.
double residual_scale(const std::vector<Stretch>& stretches, const StretchFit& fit, const Vector& common) {
  double residual = 0;
  double explained = 0;
  double moved = 0;
  for (Index k = 0; k < fit.fitted.size(); ++k) {
    const Stretch& stretch = stretches[k];
    double gain = std::pow(sum_over(stretch, common), 2) - std::pow(fit.fitted[k], 2);
    for (Index lag = 1; lag <= fit.lagged_parts.cols(); ++lag) {
      const auto part = fit.lagged_parts.col(lag - 1);
      gain += std::pow(sum_over(stretch, part, lag), 2) - std::pow(sum_over(stretch, part), 2);
    }
    residual += fit.weights[k] * std::pow(stretch.value - fit.fitted[k], 2);
    explained += fit.weights[k] * std::pow(fit.fitted[k], 2);
    moved += fit.weights[k] * gain;
  }
  const double error = 2 * std::sqrt(residual * explained / static_cast<double>(fit.fitted.size()));
  if (!(moved > 2 * error) || residual <= error) return 1;
  return std::sqrt(std::max(residual - moved, error) / residual);
}

class Aligner {
 public:
  explicit Aligner(const market::Returns& returns) : values_(returns.values), irregular_(values_.cols()) {
    for (Index i = 0; i < values_.cols(); ++i) {
      irregular_[i] = irregular_stretches(returns, values_, i);
      if (!irregular_[i]) continue;
      values_.col(i).setZero();
      for (const Stretch& stretch : *irregular_[i])
        values_.col(i)
            .segment(stretch.first, stretch.length())
            .fill(stretch.value / static_cast<double>(stretch.length()));
    }
  }

  /// Returns whether any asset had to be rebuilt.
  bool align(bool several_markets) {
    if (values_.rows() < kFewestRows)
      return std::ranges::any_of(irregular_, [](const auto& own) { return own.has_value(); });
    const Leads leads(values_, several_markets);
    std::vector<Index> order(values_.cols());
    std::iota(order.begin(), order.end(), 0);
    const auto needs_repair = [&](Index i) { return irregular_[i] || leads.lags(i) > 0; };
    if (std::ranges::none_of(order, needs_repair)) return false;

    // Those that lag come last, by their closing hours; before them, those with the most returns come first.
    std::ranges::stable_sort(order, {}, [&](Index i) {
      return std::pair(leads.lags(i) > 0, leads.lags(i) > 0 ? -leads.lateness(i) : -static_cast<double>(quotes(i)));
    });
    observed_.resize(order.size());
    done_.assign(order.size(), false);
    mean_observed_ = mean_aligned_ = Vector::Zero(values_.rows());
    for (Index rank = 0; rank < std::ssize(order); ++rank) {
      const Index i = order[rank];
      if (needs_repair(i)) rebuild(i, leads, rank);
      done_[i] = true;
      // A short history would make the mean's early rows weaker than its late ones.
      if (leads.lags(i) > 0 || 10 * quotes(i) < 9 * quotes(order.front())) continue;
      const double scale = 1 / (values_.col(i).norm() + 1e-100);
      mean_observed_ += scale * observed(i);
      mean_aligned_ += scale * values_.col(i);
    }
    return true;
  }

  [[nodiscard]] AlignedReturns take() { return {std::move(values_), std::move(twins_)}; }

 private:
  [[nodiscard]] Index quotes(Index i) const {
    const auto& own = irregular_[i];
    return own ? std::ssize(*own) : values_.rows();
  }

  /// What was seen of an asset: each return spread evenly over its rows, which is the best guess at each row's share.
  [[nodiscard]] Eigen::Ref<const Vector> observed(Index i) const {
    return observed_[i].size() > 0 ? Eigen::Ref<const Vector>(observed_[i]) : Eigen::Ref<const Vector>(values_.col(i));
  }

  [[nodiscard]] std::vector<Stretch> stretches_for(Index i, const std::vector<Index>& peers, const Leads& leads) const {
    std::vector<Stretch> own = irregular_[i].value_or(std::vector<Stretch>());
    for (Index row = 0; !irregular_[i] && row < values_.rows(); ++row) own.push_back({row, row, values_(row, i)});
    const auto likeness = [&](Index j) { return std::abs(leads.correlation(i, j)); };
    const auto partner = std::ranges::max_element(peers, {}, likeness);
    if (partner == peers.end() || likeness(*partner) < kPartnerCorrelation) return own;
    const auto& partners = irregular_[*partner];
    return partners ? on_shared_dates(own, *partners, values_.rows()) : own;
  }

  void rebuild(Index i, const Leads& leads, Index rank) {
    check_cancellation();
    std::vector<Index> peers = leads.neighbours(i);
    std::erase_if(peers, [&](Index j) { return !done_[j]; });
    Matrix regressors(values_.rows(), 1 + std::ssize(peers));
    regressors.col(0) = mean_observed_;
    for (Index k = 0; k < std::ssize(peers); ++k) regressors.col(1 + k) = observed(peers[k]);
    const std::vector<Stretch> stretches = stretches_for(i, peers, leads);
    const StretchFit fit = regress(stretches, regressors, leads.lags(i), leads.row_weights());

    Vector common = fit.betas[0] * mean_aligned_;
    for (Index k = 0; k < std::ssize(peers); ++k) common += fit.betas[1 + k] * values_.col(peers[k]);
    observed_[i] = values_.col(i);
    const Vector residuals = spread_residuals(stretches, fit.fitted, values_.rows(), rank);
    values_.col(i) = common + residual_scale(stretches, fit, common) * residuals;
    if (peers.empty() || !(residuals.squaredNorm() < kTwinResidualShare * common.squaredNorm())) return;
    twins_.push_back({i, *std::ranges::max_element(peers, {}, [&](Index j) {
                        return std::abs(common.dot(values_.col(j))) / (values_.col(j).norm() + 1e-100);
                      })});
  }

  Matrix values_;  // An asset's column is as observed until it is rebuilt.
  std::vector<std::optional<std::vector<Stretch>>> irregular_;
  std::vector<Vector> observed_;  // Of those that have been rebuilt.
  std::vector<bool> done_;
  std::vector<AlignedReturns::Twin> twins_;
  Vector mean_observed_;  // These two are sums, in units of each asset's deviation.
  Vector mean_aligned_;
};

bool all_regular(const market::MarketView& view) {
  for (Index i = 0; i < view.size(); ++i) {
    if (!view.own_returns(i).regular) return false;
  }
  return true;
}

bool has_several_markets(const market::MarketView& view) {
  const auto market_of = [&](Index i) {
    return std::pair<std::string_view, std::string_view>(view.info(i).currency, currency_of_suffix(view.info(i).name));
  };
  const auto first = market_of(0);
  for (Index i = 1; i < view.size(); ++i) {
    if (market_of(i) != first) return true;
  }
  return false;
}

/// Gives each rebuilt twin the variance that its aligned returns have, relative to its sibling's, under `weights`.
Vector with_twins_in_step(Vector variances, const AlignedReturns& aligned, const Vector& weights) {
  const auto mean_square = [&](Index i) { return weights.dot(aligned.values.col(i).cwiseAbs2()); };
  for (const auto [asset, sibling] : aligned.twins) {
    if (mean_square(sibling) > 0) variances[asset] = variances[sibling] * mean_square(asset) / mean_square(sibling);
  }
  return variances;
}

}  // namespace

AlignedReturns aligned_returns(const market::MarketView& view, Index periods, const Decay& decay) {
  Aligner aligner(view.returns(periods));
  const bool rebuilt = aligner.align(has_several_markets(view));
  AlignedReturns aligned = aligner.take();
  if (!rebuilt && all_regular(view)) return aligned;
  const Vector shares = decay.shares(aligned.values.rows());
  const Vector own =
      with_twins_in_step(own_mean_squares(view, decay, std::min(periods, market::kLookback)), aligned, shares);
  for (Index i = 0; i < own.size(); ++i) {
    const double mean_square = shares.dot(aligned.values.col(i).cwiseAbs2());
    if (mean_square > 0) aligned.values.col(i) *= std::sqrt(own[i] / mean_square);
  }
  return aligned;
}

Vector forecast_variances(const market::MarketView& view, const AlignedReturns& aligned) {
  if (aligned.twins.empty()) return own_variances(view);
  return with_twins_in_step(own_variances(view), aligned,
                            memory_for(view.frequency()).blend(kFastShare, aligned.values.rows()));
}

bool shares_one_calendar(const market::MarketView& view, Index periods) {
  return view.returns(periods).complete && all_regular(view);
}

}  // namespace ballast::forecast
