#pragma once

#include <ostream>
#include <string>

#include "ballast/v1/rebalance.pb.h"

namespace ballast::cli {

void print(const v1::RebalanceResponse& reply);

/// The regime in a few words.
[[nodiscard]] std::string describe(const v1::Regime& regime);

/// Writes CSV with the columns account,order_id,asset,side,shares,price,price_date
void write_orders(const v1::RebalanceResponse& reply, const std::string& account, std::ostream& out);

}  // namespace ballast::cli
