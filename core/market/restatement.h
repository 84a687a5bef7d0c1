#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/market/history.h"

namespace ballast::market {

/// The fewest shared dates that can show a new scale when the new rows add no date. One or two changed prices that are
/// sent alone are corrections.
inline constexpr std::size_t kFewestDatesForRescaling = 3;

/// Joins a vendor's new adjusted closes to stored ones, which may be on another scale, since every dividend and split
/// rescales all the past. Both lists are in date order, and `incoming` is not empty. The result's `info` is left empty.
///
/// The earlier stored history is multiplied by the ratio of new to stored prices where the new rows start. If the new
/// rows end before the stored history does, they are rescaled too, so that the latest price always stays as its vendor
/// gave it. Whatever still differs is a correction. restatement.cpp gives the rule in full. The series' `alerts`
/// say on which stored days a dividend may be missing.
[[nodiscard]] Change restate(std::span<const Row> stored, std::vector<Row> incoming, std::span<const Alert> alerts);

/// Whether two adjusted closes on the same scale differ by more than their vendors' rounding can explain.
[[nodiscard]] bool is_correction(double stored, double incoming);

/// The changed rows that turn `from` into `to`. A row to be removed has a NaN price.
[[nodiscard]] std::vector<Row> difference(std::span<const Row> from, std::span<const Row> to);

/// Whether two rows have the same prices, whatever their volumes.
[[nodiscard]] bool same_prices(const Row& a, const Row& b);

}  // namespace ballast::market
