#pragma once

#include "core/trade/candidate.h"

// Changing trades one or two at a time. Each search has a limit on its work, not its time, so that load never changes
// an answer.
namespace ballast::trade {

/// Makes the moves that remove violation at the least distance from the target. Returns whether every limit then holds.
/// The asset `pinned`, if there is one, is not moved.
bool repair(Candidate& candidate, Index pinned = -1);

/// For trades that keep the limits: makes moves that keep them too, and that lessen how far the one-lot rule is broken
/// or else the tracking error to the target, until there are none.
void improve(Candidate& candidate, Index pinned = -1);

}  // namespace ballast::trade
