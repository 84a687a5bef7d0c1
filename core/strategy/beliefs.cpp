#include "core/strategy/beliefs.h"

#include <cmath>

#include "core/base/cholesky.h"
#include "core/base/errors.h"
#include "core/base/names.h"
#include "core/base/text.h"

namespace ballast::strategy {
namespace {

constexpr std::size_t kMostViews = 500;
constexpr double kRounding = 1e-6;  // of a correlation, as files hold them

double monthly(const std::string& field, double annual) {
  if (!(std::abs(annual) <= 2)) {
    throw InvalidInput("INVALID_RETURN",
                       "{} is {}; give a year's return as a fraction from -2 to 2, such as 0.07 for 7%", field, annual);
  }
  return annual / 12;
}

/// Throws unless the matrix is positive semi-definite to within rounding, and returns it exactly so.
Matrix checked_definite(const Matrix& covariance, const std::vector<std::string>& assets) {
  const Index n = covariance.rows();
  for (const double lift : {1e-12, kRounding * std::sqrt(static_cast<double>(n))}) {
    Matrix lifted = covariance;
    lifted.diagonal().array() += lift * covariance.diagonal().array() + 1e-30;
    if (Cholesky(lifted).definite()) return lift > 1e-12 ? lifted : covariance;
  }
  Cholesky factor(n);
  while (factor.definite() && factor.size() < n) {
    factor.append(
        1, [&](Index i, Index j) { return covariance(i, j) * (i == j ? 1 + kRounding : 1) + (i == j ? 1e-30 : 0); });
  }
  throw InvalidInput("INVALID_COVARIANCE",
                     "the covariance is not positive semi-definite: some mix of {} with the assets before it "
                     "by name would have a negative variance",
                     assets[factor.size() - 1]);
}

Matrix match_covariance(const NamedBeliefs& named, const std::vector<std::string>& assets) {
  const std::size_t size = named.covariance_assets.size();
  if (named.covariance.size() != size * size) {
    throw InvalidInput("INVALID_COVARIANCE", "the covariance names {} assets and so needs {} values, but has {}", size,
                       size * size, named.covariance.size());
  }
  std::map<std::string_view, std::size_t> places;
  for (const std::string& name : named.covariance_assets) {
    if (!places.emplace(name, places.size()).second)
      throw InvalidInput("INVALID_COVARIANCE", "the covariance has {} twice", quote(name));
  }
  std::vector<std::size_t> order;
  for (const std::string& asset : assets) {
    if (!places.contains(asset)) throw InvalidInput("INVALID_COVARIANCE", "the covariance has no row for {}", asset);
    order.push_back(places[asset]);
  }
  const auto entry = [&](Index i, Index j) { return named.covariance[order[i] * size + order[j]]; };
  Matrix covariance(std::ssize(assets), std::ssize(assets));
  for (Index i = 0; i < covariance.rows(); ++i) {
    if (!(entry(i, i) >= 0 && entry(i, i) <= 16)) {
      throw InvalidInput("INVALID_COVARIANCE",
                         "the variance of {} is {}; give annual variances of returns as fractions, such as "
                         "0.04 for a volatility of 20%",
                         assets[i], entry(i, i));
    }
    for (Index j = 0; j <= i; ++j) {
      if (!(std::abs(entry(i, j) - entry(j, i)) <= kRounding * std::sqrt(entry(i, i) * entry(j, j)))) {
        throw InvalidInput("INVALID_COVARIANCE",
                           "the covariance is not symmetric: {} with {} is {} one way and {} the other", assets[i],
                           assets[j], entry(i, j), entry(j, i));
      }
      covariance(i, j) = covariance(j, i) = (entry(i, j) + entry(j, i)) / 24;
    }
  }
  return checked_definite(covariance, assets);
}

forecast::ReturnView match_view(const NamedView& view, const std::vector<std::string>& assets) {
  if (!(view.confidence > 0 && view.confidence <= 1)) {
    throw InvalidInput("INVALID_VIEW", "a view's confidence is {}; it must be above 0 and at most 1", view.confidence);
  }
  Vector portfolio = Vector::Zero(std::ssize(assets));
  for (const auto& [asset, weight] : view.portfolio) {
    const auto i = index_of(assets, asset);
    if (!i) throw InvalidInput("INVALID_VIEW", "a view is on {}, which is not among the assets", quote(asset));
    if (!(std::abs(weight) <= 10))
      throw InvalidInput("INVALID_VIEW", "a view's weight of {} is {}; it must be from -10 to 10", asset, weight);
    portfolio[*i] = weight;
  }
  return {portfolio, monthly("a view's annual_return", view.annual_return), view.confidence};
}

}  // namespace

Beliefs match_beliefs(const NamedBeliefs& named, const std::vector<std::string>& assets) {
  Beliefs beliefs{.cash_rate = monthly("annual_cash_rate", named.cash_rate)};
  if (!named.covariance.empty() || !named.covariance_assets.empty())
    beliefs.forecast = {.risk = forecast::RiskModel(match_covariance(named, assets))};
  if (!named.expected_returns.empty()) {
    Vector means(std::ssize(assets));
    for (Index i = 0; i < means.size(); ++i) {
      const auto found = named.expected_returns.find(assets[i]);
      if (found == named.expected_returns.end())
        throw InvalidInput("INVALID_RETURN", "the expected returns have none for {}", assets[i]);
      means[i] = monthly("the expected return of " + assets[i], found->second);
    }
    beliefs.expected_returns = std::move(means);
  }
  if (named.views.size() > kMostViews)
    throw TooLarge("TOO_MANY_VIEWS", "there are {} views; the limit is {}", named.views.size(), kMostViews);
  for (const NamedView& view : named.views) beliefs.views.push_back(match_view(view, assets));
  return beliefs;
}

}  // namespace ballast::strategy
