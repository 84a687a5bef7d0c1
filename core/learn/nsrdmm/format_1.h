#pragma once

#include "core/learn/checkpoint.h"

namespace ballast::learn::nsrdmm {

/// Rewrites an `nsrdmm` checkpoint of format 1, a model or a paused run, for the networks of format 2.
///
/// The regime's networks and the tilt's are the same. The risk decoder keeps its correction to each volatility, and the
/// regime its effect on the level of risk. The inputs and outputs that format 1 lacks get zero weights. Its shares of
/// five correlation estimates have no counterpart, and the default estimator's correlations take their place.
void migrate_format_1(Checkpoint& checkpoint);

}  // namespace ballast::learn::nsrdmm
