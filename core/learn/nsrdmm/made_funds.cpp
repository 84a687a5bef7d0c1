#include "core/learn/nsrdmm/made_funds.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <numeric>

#include "core/base/matrix.h"
#include "core/forecast/moments.h"
#include "core/market/calendars.h"

namespace ballast::learn::nsrdmm {
namespace {

using market::SeriesPtr;

constexpr std::size_t kFewestAssets = 20;
/// More would make no better baskets, and the time is quadratic in them.
constexpr std::size_t kMostAssets = 400;
constexpr Index kMostFunds = 240;

double log_uniform(Random& random, double least, double most) {
  return std::exp(random.uniform(std::log(least), std::log(most)));
}

/// The assets' simple returns, on the days when at least half of those listed were quoted.
class Baskets {
 public:
  /// Each asset has a price by `until`.
  Baskets(const std::vector<SeriesPtr>& assets, Date until) {
    Date first = until;
    for (const SeriesPtr& series : assets) first = std::min(first, series->rows().front().date);
    const std::vector<Date> days = market::calendar(assets, first, until);
    returns_ = quoted_ = Matrix::Zero(std::ssize(days), std::ssize(assets));
    Vector listed = Vector::Zero(returns_.rows());
    for (Index i = 0; i < returns_.cols(); ++i) {
      const market::Series& series = *assets[i];
      const auto place = [&](std::size_t k) {
        return std::ranges::lower_bound(days, series.rows()[k].date) - days.begin();
      };
      const std::size_t known = series.count_until(until);
      listed.segment(place(0), place(known - 1) - place(0) + 1).array() += 1;
      for (std::size_t k = 1; k < known; ++k) {
        if (std::isnan(series.log_returns()[k])) continue;
        returns_(place(k), i) = std::expm1(series.log_returns()[k]);
        quoted_(place(k), i) = 1;
      }
    }
    const Vector counts = quoted_.rowwise().sum();
    std::vector<Index> kept;
    for (Index t = 0; t < counts.size(); ++t) {
      if (counts[t] == 0 || 2 * counts[t] < listed[t]) continue;
      kept.push_back(t);
      dates_.push_back(days[t]);
    }
    returns_ = Matrix(returns_(kept, Eigen::placeholders::all));
    quoted_ = Matrix(quoted_(kept, Eigen::placeholders::all));
    market_ = returns_.rowwise().sum().cwiseQuotient(Vector(counts(kept)));
    const Eigen::RowVectorXd betas = market_.transpose() * returns_ / (market_.squaredNorm() + 1e-30);
    const RowMatrix residuals = returns_ - (market_ * betas).cwiseProduct(quoted_);
    likeness_ =
        forecast::with_variances(weighted_gram(residuals, Vector::Ones(residuals.rows())), Vector::Ones(size()));
    log_risks_ =
        ((returns_.colwise().squaredNorm().array() + 1e-12) / quoted_.colwise().sum().array().max(1)).log() / 2;
  }

  /// Two thirds of the assets whose residuals are most like one asset's.
  [[nodiscard]] Vector sector(Random& random) const {
    const auto members = std::min(static_cast<Index>(log_uniform(random, 6, 60)), size() / 4);
    const std::vector<Index> alike = highest(likeness_.col(random.below(size())), members * 3 / 2);
    return basket(random.sample(alike, members), random);
  }

  [[nodiscard]] Vector broad(Random& random) const {
    const double tilt = 4 * random.normal();
    Vector scores = tilt * log_risks_;
    for (double& score : scores) score += random.normal();
    const Index members = std::min(20 + random.below(Index{130}), size() / 2);
    return basket(highest(scores, members), random);
  }

  [[nodiscard]] SeriesPtr series(std::string name, const Vector& returns) const {
    std::vector<market::Row> rows;
    rows.reserve(dates_.size());
    double price = 100;
    for (Index t = 0; t < returns.size(); ++t) {
      price *= std::max(1 + returns[t], 0.1);  // A levered fund could otherwise lose everything.
      rows.push_back({dates_[t], price, NAN});
    }
    return std::make_shared<market::Series>(market::SeriesInfo{.name = std::move(name)}, std::move(rows));
  }

  [[nodiscard]] Index size() const { return returns_.cols(); }
  [[nodiscard]] bool empty() const { return dates_.empty(); }

 private:
  [[nodiscard]] static std::vector<Index> highest(const Vector& scores, Index count) {
    std::vector<Index> order(scores.size());
    std::ranges::iota(order, 0);
    std::ranges::stable_sort(order, std::greater(), [&](Index i) { return scores[i]; });
    order.resize(count);
    return order;
  }

  /// Random weights, uniform over all that sum to one. A member without a return earns the market's.
  [[nodiscard]] Vector basket(const std::vector<Index>& members, Random& random) const {
    Vector sum = Vector::Zero(returns_.rows());
    double total = 0;
    for (const Index i : members) {
      const double weight = -std::log(random.uniform());
      sum.array() += weight * (returns_.col(i).array() + (1 - quoted_.col(i).array()) * market_.array());
      total += weight;
    }
    return sum / total;
  }

  std::vector<Date> dates_;
  Matrix returns_;  // Zero where `quoted_` is.
  Matrix quoted_;
  Vector market_;
  Matrix likeness_;
  Vector log_risks_;
};

}  // namespace

std::vector<SeriesPtr> make_funds(std::vector<SeriesPtr> assets, Date until, Random& random) {
  std::vector<SeriesPtr> made;
  std::erase_if(assets, [&](const SeriesPtr& series) { return series->count_until(until) < 2; });
  if (assets.size() < kFewestAssets) return made;
  const std::size_t used = std::min(assets.size(), kMostAssets);
  const Baskets baskets(random.sample(std::move(assets), used), until);
  if (baskets.empty()) return made;
  const Index count = std::min(baskets.size(), kMostFunds);
  for (Index k = 0; k < count; ++k) {
    const double leverage = random.uniform() < 0.1 ? random.uniform(0.3, 2) : 1;
    const Vector returns = k % 3 == 0 ? baskets.broad(random) : baskets.sector(random);
    made.push_back(baskets.series(std::format("fund {}", k), leverage * returns));
  }
  return made;
}

}  // namespace ballast::learn::nsrdmm
