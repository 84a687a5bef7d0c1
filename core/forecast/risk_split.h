#pragma once

#include "core/forecast/risk_model.h"

namespace ballast::forecast {

/// Shares of a portfolio's variance. None is negative, and they add up to one unless it has no risk.
struct RiskSplit {
  double market = 0;
  double other_factors = 0;
  double specific = 0;
};

/// Tells where the risk of portfolios comes from. It refers to the risk model, which must outlive it.
///
/// A factor model names its own parts. For a dense matrix, the market is the leading principal component of the
/// correlations, and the other factors are the next few that each explain more than one asset's worth.
class RiskAttribution {
 public:
  explicit RiskAttribution(const RiskModel& risk);

  [[nodiscard]] RiskSplit split(const Vector& weights) const;

 private:
  const RiskModel& risk_;
  RowMatrix loadings_;  // Of a dense matrix, on independent factors of unit variance.
};

}  // namespace ballast::forecast
