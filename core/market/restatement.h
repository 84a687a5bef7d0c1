#pragma once

#include <span>

#include "core/market/history.h"

namespace ballast::market {

/// Joins a vendor's new adjusted closes to stored ones, which may be on another scale, since every dividend and split
/// rescales all the past. The result's `info` is left empty.
///
/// The ratio of the two where the file starts carries the earlier history onto its scale. A file that ends before the
/// stored history is itself rescaled, so the latest price always stays as its vendor gave it. Whatever still differs
/// is a correction.
[[nodiscard]] Change restate(std::span<const Row> stored, std::vector<Row> incoming);

/// The rows that turn `from` into `to`.
[[nodiscard]] std::vector<Row> difference(std::span<const Row> from, std::span<const Row> to);

/// Whether two rows hold the same prices.
[[nodiscard]] bool same_prices(const Row& a, const Row& b);

}  // namespace ballast::market
