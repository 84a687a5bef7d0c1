#pragma once

#include "core/forecast/risk_model.h"

namespace ballast::allocate {

/// Lopez de Prado's hierarchical risk parity. The assets are ordered by single-linkage clustering of their
/// correlations, and each half of the order is weighted against the other by inverse variance. Every variance must be
/// positive.
[[nodiscard]] Vector hierarchical_risk_parity(const forecast::RiskModel& risk);

}  // namespace ballast::allocate
