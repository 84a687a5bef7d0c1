#pragma once

#include "core/strategy/result.h"

namespace ballast::strategy {

/// Gives a result that has its figures an explanation and a regime, and puts any notice of a large trade first among
/// its notes.
void add_explanation(const DecisionTrail& trail, RebalanceResult& result);

}  // namespace ballast::strategy
