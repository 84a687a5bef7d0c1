#include "core/strategy/given_risk.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/base/cholesky.h"
#include "core/base/errors.h"
#include "core/base/statistics.h"
#include "core/base/text.h"

namespace ballast::strategy {
namespace {

constexpr double kRounding = 1e-6;  // of a correlation, as files hold them
constexpr std::size_t kMostFactors = 1000;
/// No asset has a volatility over 400%, nor half of a portfolio's assets a specific one over 150%. Numbers beyond these
/// are percentages.
constexpr double kMostVolatility = 4;
constexpr double kMostTypicalSpecificRisk = 1.5;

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
                     "the covariance is not positive semi-definite: some mix of {} with those before it "
                     "would have a negative variance",
                     assets[factor.size() - 1]);
}

Matrix match_covariance(const NamedCovariance& named, const std::vector<std::string>& assets) {
  const std::size_t size = named.names.size();
  if (named.values.size() != size * size) {
    throw InvalidInput("INVALID_COVARIANCE", "the covariance has {} names and so needs {} values, but has {}", size,
                       size * size, named.values.size());
  }
  std::map<std::string_view, std::size_t> places;
  for (const std::string& name : named.names) {
    if (!places.emplace(name, places.size()).second)
      throw InvalidInput("INVALID_COVARIANCE", "the covariance has {} twice", quote(name));
  }
  std::vector<std::size_t> order;
  for (const std::string& asset : assets) {
    if (!places.contains(asset)) throw InvalidInput("INVALID_COVARIANCE", "the covariance has no row for {}", asset);
    order.push_back(places[asset]);
  }
  const auto entry = [&](Index i, Index j) { return named.values[order[i] * size + order[j]]; };
  Matrix covariance(std::ssize(assets), std::ssize(assets));
  for (Index i = 0; i < covariance.rows(); ++i) {
    if (!(entry(i, i) >= 0 && entry(i, i) <= kMostVolatility * kMostVolatility)) {
      throw InvalidInput("INVALID_COVARIANCE",
                         "the variance of {} is {}; give annual variances of returns as fractions, such as "
                         "0.04 for a volatility of 20%",
                         assets[i], entry(i, i))
          .with("field", "variance");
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

/// Each asset's entry in the model, checked.
std::vector<const AssetExposures*> match_exposures(const NamedFactorModel& named,
                                                   const std::vector<std::string>& assets) {
  std::map<std::string_view, const AssetExposures*> by_name;
  for (const AssetExposures& entry : named.assets) {
    if (!by_name.emplace(entry.asset, &entry).second)
      throw InvalidInput("INVALID_COVARIANCE", "the factor model has {} twice", quote(entry.asset));
  }
  std::vector<const AssetExposures*> matched;
  for (const std::string& asset : assets) {
    const auto found = by_name.find(asset);
    if (found == by_name.end())
      throw InvalidInput("INVALID_COVARIANCE", "the factor model lacks the exposures or the specific risk of {}", asset)
          .with("asset", asset);
    const std::vector<double>& exposures = matched.emplace_back(found->second)->exposures;
    if (exposures.size() != named.factors.names.size() ||
        !std::ranges::all_of(exposures, [](double value) { return std::isfinite(value); })) {
      throw InvalidInput("INVALID_COVARIANCE", "{} needs one finite exposure for each of the {} factors", asset,
                         named.factors.names.size())
          .with("asset", asset);
    }
  }
  return matched;
}

void check_volatilities(const forecast::FactorRisk& risk, const Vector& specific,
                        const std::vector<std::string>& assets) {
  const bool in_percent = quantile<double>({specific.begin(), specific.end()}, 0.5) > kMostTypicalSpecificRisk;
  const Vector variances = risk.variances();
  for (Index i = 0; i < specific.size(); ++i) {
    if (!(specific[i] >= 0 && specific[i] <= (in_percent ? kMostTypicalSpecificRisk : kMostVolatility))) {
      throw InvalidInput("INVALID_COVARIANCE",
                         "the specific risk of {} is {}; give annual volatilities as fractions, such as 0.2 for 20%",
                         assets[i], specific[i])
          .with("asset", assets[i])
          .with("field", "specific_risk");
    }
    if (const double volatility = forecast::annualise_variance(variances[i]); !(volatility <= kMostVolatility)) {
      throw InvalidInput("INVALID_COVARIANCE",
                         "the factor model gives {} a volatility of {}; check the units of its exposures and of the "
                         "factors' covariance",
                         assets[i], percent(volatility))
          .with("asset", assets[i]);
    }
  }
}

}  // namespace

forecast::RiskModel match_risk(const NamedCovariance& named, const std::vector<std::string>& assets) {
  return forecast::RiskModel(match_covariance(named, assets));
}

// With F = L L', the loadings X L are those on independent factors. The market comes first, so the first of them is the
// market together with as much of the other factors as moves with it.
forecast::RiskModel match_risk(const NamedFactorModel& named, const std::vector<std::string>& assets) {
  std::vector<std::string> factors = named.factors.names;
  if (factors.empty()) throw InvalidInput("INVALID_COVARIANCE", "the factor model names no factor");
  if (factors.size() > kMostFactors)
    throw TooLarge("TOO_LARGE", "the factor model has {} factors; the limit is {}", factors.size(), kMostFactors);
  const auto found = std::ranges::find_if(factors, [](const std::string& name) {
    return lowercase(name) == "market" || lowercase(name).starts_with("mkt");
  });
  const Index market = found == factors.end() ? 0 : found - factors.begin();
  std::swap(factors.front(), factors[market]);
  const RowMatrix root = Cholesky(match_covariance(named.factors, factors)).factor();

  RowMatrix exposures(std::ssize(assets), root.rows());
  Vector specific(exposures.rows());
  for (Index i = 0; const AssetExposures* entry : match_exposures(named, assets)) {
    exposures.row(i) = Eigen::Map<const Vector>(entry->exposures.data(), root.rows());
    std::swap(exposures(i, 0), exposures(i, market));
    specific[i++] = entry->specific_risk;
  }
  forecast::FactorRisk risk{times(exposures, root), specific.cwiseAbs2() / 12};
  check_volatilities(risk, specific, assets);
  return forecast::RiskModel(std::move(risk));
}

}  // namespace ballast::strategy
