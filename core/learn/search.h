#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace ballast::learn {

/// A setting to search. The scale is logarithmic if `most` is at least ten times a positive `least`.
struct Range {
  std::string key;
  double least;
  double most;
};

struct Trial {
  std::vector<double> values;   ///< One for each range.
  std::optional<double> score;  ///< Higher is better. Unset while the trial runs, and if it failed.
  bool ended = false;
};

/// The values to try next: random until a few trials have scores, and then those with the most expected improvement
/// under a Gaussian process. Running trials count as average and failed ones as the worst, so both are avoided.
[[nodiscard]] std::vector<double> propose_trial(const std::vector<Range>& ranges, const std::vector<Trial>& trials,
                                                std::uint64_t seed);

}  // namespace ballast::learn
