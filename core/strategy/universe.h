#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "core/mandate/mandate.h"
#include "core/market/history.h"

// Matching the assets that a request names to the stored ones.
namespace ballast::strategy {

/// The most assets in one portfolio.
inline constexpr std::size_t kMostAssets = 2000;

/// A bound on the bytes of memory that a decision for so many assets takes.
[[nodiscard]] inline double working_bytes(std::size_t assets) {
  const auto n = static_cast<double>(std::min(assets, kMostAssets));
  return 1e6 + 1e5 * n + 150 * n * n;
}

/// Throws TooLarge for more than kMostAssets.
void check_asset_count(std::size_t count);

/// The named assets, sorted by name. Throws TooLarge for more than kMostAssets, and what PriceHistory::assets throws.
[[nodiscard]] std::vector<market::SeriesPtr> universe(const market::PriceHistory& history,
                                                      std::vector<std::string> names);

[[nodiscard]] std::vector<std::string> names_of(const std::vector<market::SeriesPtr>& assets);

/// Throws unless the mandate is valid and every asset that it names is stored or among `also_known`.
void check_mandate(const mandate::Mandate& mandate, const market::PriceHistory& history,
                   const std::vector<std::string>& also_known = {});

/// A note that names the price-only assets, and those with days up to `until` that may lack a dividend, if there are
/// any.
[[nodiscard]] std::optional<std::string> price_only_note(const std::vector<market::SeriesPtr>& assets, Date until);

}  // namespace ballast::strategy
