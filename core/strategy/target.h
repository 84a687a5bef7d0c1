#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/base/matrix.h"
#include "core/mandate/mandate.h"

namespace ballast::strategy {

/// A client's own model portfolio.
struct ModelPortfolio {
  std::map<std::string, double> weights;
  double cash = 0;

  [[nodiscard]] bool empty() const { return weights.empty() && cash == 0; }
};

/// Its weights in the order of the sorted `assets`, which include all of its own, scaled so that with the cash they add
/// up to one exactly. Throws InvalidInput, with their sum, unless they do so to within rounding.
[[nodiscard]] Vector match_target(const ModelPortfolio& target, const std::vector<std::string>& assets);

/// Where the mandate is silent, a model portfolio is invested, levered and short as far as its weights are.
[[nodiscard]] mandate::DefaultLimits default_limits_for(const ModelPortfolio& target);

}  // namespace ballast::strategy
