#pragma once

#include <string>

#include "ballast/v1/rebalance.pb.h"

namespace ballast::cli {

void print(const v1::RebalanceResponse& reply);

/// The regime's label and stress level.
[[nodiscard]] std::string describe(const v1::Regime& regime);

/// "buy" or "sell".
[[nodiscard]] const char* side(const v1::Order& order);

}  // namespace ballast::cli
