#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/forecast/alignment.h"
#include "core/forecast/forecaster.h"

namespace ballast::forecast {

/// The names of the statistical estimators; the first is the default.
[[nodiscard]] const std::vector<std::string>& estimator_names();

/// The estimator of that name, which is one of `estimator_names()`.
[[nodiscard]] std::shared_ptr<const Forecaster> estimator(const std::string& name);

/// The view's aligned returns over kWindow, at the slow decay.
[[nodiscard]] AlignedReturns slowly_aligned(const market::MarketView& view);

/// The default estimator, `auto`, given the view's `slowly_aligned` returns. It is
/// cross-validated for a few assets and a factor model for many, and passes gradually from one to the other.
[[nodiscard]] RiskModel default_risk(const market::MarketView& view, const AlignedReturns& aligned);

}  // namespace ballast::forecast
