#pragma once

#include <vector>

#include "core/market/series.h"

namespace ballast::learn {

/// The last date, up to `until`, of the months that the assets share. Training and the gate both end there, so that
/// neither rests on a few assets whose prices go on for longer than the rest's.
///
/// A month is shared if four in five of the assets that were quoted a year before are still quoted, and if those that
/// are quoted number at least 30 or over half of the most that ever were. It is `until` if no month is shared.
[[nodiscard]] Date shared_until(const std::vector<market::SeriesPtr>& assets, Date until);

}  // namespace ballast::learn
