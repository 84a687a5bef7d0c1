#pragma once

#include "core/strategy/strategy.h"

namespace ballast::strategy {

struct SteeringOptions {
  double max_cut;        ///< The largest share of a weight that may be sold.
  double risk_aversion;  ///< Weighs the tracking error to the steered weights against the costs of reaching them.
};

/// Holds the inputs' target while its forecast risk is usual, exactly as the strategy `target` does. Above that it cuts
/// the target's risky assets, and moves the proceeds to its safer ones or to cash.
[[nodiscard]] Plan steer(const StrategyInputs& inputs, const SteeringOptions& options);

}  // namespace ballast::strategy
