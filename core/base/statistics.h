#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace ballast {

/// The value that stands `share` of the way through the sorted `values`, of which there is at least one.
template <class Value>
[[nodiscard]] Value quantile(std::vector<Value> values, double share) {
  const auto place = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), place, values.end());
  return *place;
}

}  // namespace ballast
