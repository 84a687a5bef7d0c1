#pragma once

#include "core/strategy/universe.h"
#include "server/api/budget.h"
#include "server/api/metrics.h"
#include "server/api/pulse.h"
#include "server/common/catalog.h"

namespace ballast::server {

/// What every part of the server works with.
struct Backend {
  store::Database& database;
  Catalog& catalog;
  Metrics& metrics;
  const Pulse& pulse;
  Budget& calls;
  Budget& megabytes;
  const Shutdown& shutdown;
  int max_price_age_days;

  /// The memory for one decision or forecast of so many assets.
  [[nodiscard]] Budget::Share room_for(std::size_t assets) const {
    return megabytes.take(strategy::working_bytes(assets) / 1e6);
  }
};

}  // namespace ballast::server
