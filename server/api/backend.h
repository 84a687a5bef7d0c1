#pragma once

#include "core/service/authenticator.h"
#include "core/service/context.h"
#include "server/background/database_monitor.h"
#include "server/common/program.h"
#include "server/metrics/metrics.h"

namespace ballast::server {

/// What the handlers work with.
struct Backend {
  const service::Context& context;
  service::Authenticator& authenticator;
  service::Quota& calls;  ///< The number of calls in progress.
  Metrics& metrics;
  const DatabaseMonitor& database_monitor;
  const Shutdown& shutdown;
};

}  // namespace ballast::server
