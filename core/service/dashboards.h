#pragma once

#include "core/service/context.h"

// SQL cannot read the stored prices, so the servers work out the dashboards' histories and write them into tables.
// Both functions throw Unavailable if the database has been restarted or restored since the snapshot was taken.
namespace ballast::service {

struct Snapshot;

/// Brings up to date some of the portfolios whose stored tracks lack a decision or a price revision. Returns whether
/// there were any.
bool refresh_some_tracks(const Context& context, const Snapshot& snapshot);

/// Stores the market's regimes as the model that serves as nsrdmm reads them, unless they are stored already. Returns
/// whether any are stored afterwards.
bool refresh_regimes(const Context& context, const Snapshot& snapshot);

}  // namespace ballast::service
