#pragma once

#include "core/allocate/mean_variance.h"
#include "core/allocate/risk_budget.h"
#include "tests/support/markets.h"

namespace ballast::test {

/// From annual volatilities and the correlations' upper triangle, both in percent.
inline Matrix monthly_covariance(const std::vector<double>& volatilities, const std::vector<double>& upper) {
  const Vector deviation = vector_of(volatilities) / 100 / std::sqrt(12.0);
  Matrix covariance = deviation * deviation.transpose();
  auto next = upper.begin();
  for (Index i = 0; i < covariance.rows(); ++i) {
    for (Index j = i + 1; j < covariance.rows(); ++j) covariance(j, i) = covariance(i, j) *= *next++ / 100;
  }
  return covariance;
}

/// Owns what a Problem refers to.
struct Case {
  Case(Matrix covariance, const mandate::Mandate& mandate, const Vector& holdings = {},
       const mandate::DefaultLimits& defaults = {})
      : risk(std::move(covariance)),
        held(holdings.size() > 0 ? holdings : Vector::Zero(risk.size())),
        limits(mandate::compile(mandate, first_names(static_cast<int>(risk.size())), defaults)),
        problem(limits, held, risk) {}

  [[nodiscard]] Vector min_variance() const { return allocate::mean_variance(problem, Vector::Zero(held.size()), 5); }
  [[nodiscard]] Vector equal_risk() const {
    return allocate::risk_budget(problem, Vector::Constant(held.size(), 1 / static_cast<double>(held.size())));
  }

  forecast::RiskModel risk;
  Vector held;
  mandate::CompiledMandate limits;
  mandate::Problem problem;
};

inline Matrix four_assets() {
  return monthly_covariance({10, 20, 30, 40}, {80, 0, 0, 0, 0, -50});
}

}  // namespace ballast::test
