#pragma once

#include <functional>
#include <string>

#include "core/base/date.h"
#include "core/service/codec.h"
#include "core/service/quota.h"
#include "core/store/database.h"

namespace ballast::service {

class Catalog;

/// What the server's use cases work with. They may all be called from any thread.
struct Context {
  store::Database& database;
  Catalog& catalog;
  const ReplyCodec& replies;
  const JobCodec& jobs;
  Quota& megabytes;  ///< The memory of the calls in progress.
  std::function<Date()> today;
  int max_price_age_days;  ///< For a request that does not set its own.
  std::string build;       ///< Recorded with each decision, since a replay is exact only on the same build.

  /// Reserves the memory for one decision or forecast on so many assets.
  [[nodiscard]] Quota::Reservation reserve_memory(std::size_t assets) const;
};

}  // namespace ballast::service
