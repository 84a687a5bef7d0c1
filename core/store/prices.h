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

/// A change as it is stored. It refers to nothing, so the rows can be put to other use while it is written.
struct PackedChange {
  market::SeriesInfo info;
  double scale = 1;
  Date scale_until;
  std::string days;
  std::string adjusted_closes;
  std::string closes;
  std::string volumes;
};

[[nodiscard]] std::vector<PackedChange> pack_changes(const std::vector<market::Change>& changes);

/// In a transaction: waits until no other is writing prices, and returns the latest revision, which is 0 if there is
/// none. Revisions therefore commit in order.
[[nodiscard]] std::int64_t lock_prices(Session& session);

/// Stores the changes as `revision`, whose id is one more than `lock_prices` returned, and sets its time.
void add_revision(Session& session, Revision& revision, const std::vector<PackedChange>& changes);

/// `base` brought forward to `revision`, which exists and is no earlier.
[[nodiscard]] market::PriceHistory load_prices(Session& session, const market::PriceHistory& base,
                                               std::int64_t revision);

[[nodiscard]] std::vector<Revision> list_revisions(Session& session, const Page& page);

}  // namespace ballast::store
