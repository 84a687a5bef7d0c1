#pragma once

#include <vector>

#include "core/service/context.h"
#include "core/service/schedule.h"
#include "server/common/program.h"

// What a server does between calls. Each task runs until the program stops, whatever fails meanwhile.
namespace ballast::server {

/// Loads new prices and models before a call needs them, and queues the retraining that they make due.
void follow_changes(const service::Context& context, const std::vector<service::Retraining>& schedule,
                    const Shutdown& shutdown);

/// Keeps the portfolios' tracks and the market's regimes up to date for the dashboards. It runs at a low priority, and
/// so never loads prices itself: calls would have to wait for that.
void refresh_dashboards(const service::Context& context, const Shutdown& shutdown);

}  // namespace ballast::server
