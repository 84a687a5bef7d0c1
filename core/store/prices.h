#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/market/history.h"
#include "core/store/database.h"

namespace ballast::store {

struct Revision {
  std::int64_t id = 0;
  std::string description;
  int series_changed = 0;
  std::string caller;
  Timestamp created;
};

/// In a transaction: waits until no other is writing prices, and returns the latest revision, which is 0 if there is
/// none. Revisions therefore commit in order.
[[nodiscard]] std::int64_t lock_prices(Session& session);

/// Stores the changes as `revision`, whose id is one more than `lock_prices` returned, and sets its time.
void add_revision(Session& session, Revision& revision, const std::vector<market::Change>& changes);

/// `base` brought forward to `revision`, which exists and is no earlier.
[[nodiscard]] market::PriceHistory load_prices(Session& session, const market::PriceHistory& base,
                                               std::int64_t revision);

[[nodiscard]] std::vector<Revision> list_revisions(Session& session, const Page& page);

}  // namespace ballast::store
