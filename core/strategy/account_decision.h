#pragma once

#include "core/strategy/result.h"

namespace ballast::strategy {

/// Decides for the request's holdings, works out any orders, checks them, and explains the result, whose strategy,
/// assets, weights before, account and goal are set. `mandate` is the universe's.
void decide_for_account(const RebalanceRequest& request, const mandate::Mandate& mandate,
                        const market::PriceHistory& history, forecast::ForecastCache& market, const Beliefs& beliefs,
                        RebalanceResult& result);

}  // namespace ballast::strategy
