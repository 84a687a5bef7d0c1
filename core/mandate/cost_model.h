#pragma once

#include <cmath>
#include <span>
#include <string>

#include "core/base/matrix.h"
#include "core/mandate/mandate.h"

namespace ballast::mandate {

/// What trading each of a list of assets costs, as a convex function of its trade. Optimisers, rounding, backtests and
/// live tracks all charge by it.
///
/// Its one form so far is proportional, rate_i |trade_i|. A cost is in its trade's unit: money, or a share of the
/// account.
class CostModel {
 public:
  CostModel() = default;

  /// The costs that the mandate states for the sorted `assets`.
  CostModel(const Mandate& mandate, std::span<const std::string> assets);

  /// One rate for every asset.
  CostModel(Index assets, double rate) : rates_(Vector::Constant(assets, rate)) {}

  [[nodiscard]] double cost(Index asset, double trade) const { return std::abs(trade) * rates_[asset]; }
  [[nodiscard]] double total(const Vector& trades) const { return rates_.dot(trades.cwiseAbs()); }
  [[nodiscard]] double highest_rate() const { return rates_.maxCoeff(); }
  [[nodiscard]] bool is_free() const { return rates_.isZero(0); }

  /// The coefficients of |trade_i|, for a solver.
  [[nodiscard]] const Vector& proportional_rates() const { return rates_; }

 private:
  Vector rates_;
};

}  // namespace ballast::mandate
