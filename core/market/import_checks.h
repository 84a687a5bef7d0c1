#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/market/revisions.h"

// What an import refuses.
namespace ballast::market {

/// The median step between this many rows, or fewer, says too little about a series' frequency.
inline constexpr std::size_t kTooFewForFrequency = 5;

/// Checks the series, and leaves its rows and actions in date order without repeats.
void check_and_sort(SeriesToImport& series, Date today);

/// Throws InvalidInput if a new name differs from another only in letter case, which would split one asset's history
/// in two.
void check_distinct(const PriceHistory& history, const std::vector<SeriesToImport>& incoming);

/// Throws Refused unless the new rows, which are in date order, are of the same sort as the stored ones.
void check_joinable(const Series& stored, const SeriesToImport& series);

/// The frequency of rows in date order. Throws InvalidInput if they have none of the three.
[[nodiscard]] Frequency frequency_of(const std::string& name, std::span<const Row> rows);

}  // namespace ballast::market
