#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/base/matrix.h"

namespace ballast::strategy {

struct Strategy;

/// A client's own model portfolio.
struct ModelPortfolio {
  std::map<std::string, double> weights;
  double cash = 0;

  [[nodiscard]] bool empty() const { return weights.empty() && cash == 0; }
};

/// Its weights in the order of the sorted `assets`, which include all of its own, scaled so that with the cash they add
/// up to one exactly. Throws InvalidInput, with their sum, unless they do so to within rounding.
[[nodiscard]] Vector match_target(const ModelPortfolio& target, const std::vector<std::string>& assets);

/// What decides when a request names no strategy.
[[nodiscard]] const char* default_strategy(const ModelPortfolio& target);

/// Gives a strategy that takes a target its default limits: where the mandate is silent, a model portfolio is invested,
/// levered and short as far as its weights are.
void adopt_limits_of(const ModelPortfolio& target, Strategy& strategy);

}  // namespace ballast::strategy
