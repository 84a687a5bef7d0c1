#pragma once

#include <string>

#include "ballast/v1/rebalance.pb.h"
#include "core/strategy/rebalance.h"

namespace ballast::server {

/// Fills in the defaults, so that a stored request means the same on any later day.
void fill_defaults(v1::RebalanceRequest& request, int max_price_age_days);

/// Decides a request whose defaults are filled in. `decision_id` is empty if the decision is not to be stored.
[[nodiscard]] v1::RebalanceResponse answer(const v1::RebalanceRequest& request, const market::PriceHistory& prices,
                                           const strategy::ModelLookup& lookup, const std::string& decision_id);

}  // namespace ballast::server
