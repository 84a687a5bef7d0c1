#pragma once

#include <vector>

#include "core/base/matrix.h"

namespace ballast::forecast {

/// For each row of `sketches`, up to `count` other rows that point most nearly the same way or the opposite way.
///
/// It is exact for a few hundred rows. Beyond that it takes time n log n, finds a row that is nearly the same all but
/// always, and may miss one that is only somewhat alike.
[[nodiscard]] std::vector<std::vector<Index>> nearest_neighbours(RowMatrix sketches, std::size_t count);

}  // namespace ballast::forecast
