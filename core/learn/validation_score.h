#pragma once

#include <span>

namespace ballast::learn {

/// The mean, over portfolios laid end to end, of the annualised Sharpe ratio of twelve monthly returns. A portfolio
/// whose returns do not vary counts as zero.
[[nodiscard]] double mean_sharpe_ratio(std::span<const float> returns);

}  // namespace ballast::learn
