#pragma once

#include <vector>

#include "core/base/random.h"
#include "core/market/series.h"

namespace ballast::learn::nsrdmm {

/// Series that behave like funds, made from the assets of a training task. A model that has seen only stocks would
/// know nothing of assets that are highly correlated, that have no earnings, or that hardly move.
struct MadeFunds {
  /// Baskets of like assets, as a sector's fund is, or of many tilted to high or low risk. Some are levered or diluted.
  std::vector<market::SeriesPtr> stock_funds;
  /// Diluted baskets with the market hedged away, in families that share most of their risk.
  std::vector<market::SeriesPtr> bond_funds;
};

/// Reads no price after `until`. Makes none from fewer than twenty assets, whose baskets would all be alike.
[[nodiscard]] MadeFunds make_funds(std::vector<market::SeriesPtr> assets, Date until, Random& random);

}  // namespace ballast::learn::nsrdmm
