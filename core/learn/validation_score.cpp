#include "core/learn/validation_score.h"

#include <vector>

#include "core/base/statistics.h"
#include "core/learn/periods.h"

namespace ballast::learn {

double mean_sharpe_ratio(std::span<const float> returns) {
  const std::vector<double> all(returns.begin(), returns.end());
  std::vector<double> ratios;
  for (std::size_t first = 0; first < all.size(); first += kMonths) {
    ratios.push_back(sharpe_ratio(std::span(all).subspan(first, kMonths), 12).value_or(0));
  }
  return mean(ratios);
}

}  // namespace ballast::learn
