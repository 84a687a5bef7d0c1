#pragma once

#include <vector>

#include "core/base/random.h"
#include "core/market/series.h"

namespace ballast::learn::nsrdmm {

/// Series that behave like stock funds, made from the assets of a training task. A model that has seen only stocks
/// would know nothing of assets that are highly correlated and have no earnings.
///
/// Each is a basket of like assets, as a sector's fund is, or of many tilted to high or low risk. Some are levered or
/// diluted. It reads no price after `until`, and makes none from fewer than twenty assets, whose baskets would be
/// alike.
[[nodiscard]] std::vector<market::SeriesPtr> make_funds(std::vector<market::SeriesPtr> assets, Date until,
                                                        Random& random);

}  // namespace ballast::learn::nsrdmm
