#pragma once

#include "core/forecast/risk_model.h"

// What nsrdmm learns is a correction to the default estimator's risk. It keeps that risk's form, dense or factors.
namespace ballast::learn::nsrdmm {

/// Each asset's return, in units of its forecast deviation, as a loading on the market plus a residual. The market is
/// the sum of those returns, scaled to unit variance.
struct MarketSplit {
  explicit MarketSplit(const forecast::RiskModel& risk);

  Vector deviations;         ///< Monthly. They are positive even for a price that never moved.
  Vector loadings;           ///< b, which are also the correlations with the market.
  Vector residuals;          ///< The residuals' deviations, sqrt(1 - b^2).
  Vector unexplained;        ///< The share of each variance that no portfolio of the other assets can hedge.
  Vector mean_correlations;  ///< With the other assets.
  double sum_deviation;      ///< Of the sum of the returns, before it is scaled.
  Vector direction;          ///< If the risk has factors: the unit mix of them that is the market.
};

/// With P the correlations, the corrected covariance in the split's units is
///
///   K [(b + shift)(b + shift)' + D (P - bb') D + style style' + diag(own_variance)] K
///
/// for K = diag(scale) and D = diag(residual_scale). Every term is positive semi-definite, whatever the values.
struct Correction {
  Vector scale;
  Vector shift;
  Vector residual_scale;
  Vector style;  ///< Loadings on one further factor, for assets that behave alike without having been correlated.
  Vector own_variance;
};

/// `risk` with the correction made. Near twins stay as near as they were. With factors the time is linear in the
/// assets.
[[nodiscard]] forecast::RiskModel corrected(const forecast::RiskModel& risk, const MarketSplit& split,
                                            const Correction& correction);

}  // namespace ballast::learn::nsrdmm
