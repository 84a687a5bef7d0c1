#pragma once

#include <cstdint>

#include "core/store/database.h"

namespace ballast::store {

/// Identifies the stored prices and serving models, which are what a decision is made from. Within an epoch, the
/// revision and the promotion only ever grow.
struct Version {
  std::int64_t revision = 0;
  std::int64_t promotion = 0;  ///< The id of the latest promotion, under any name.
  std::int64_t epoch = 0;      ///< It changes when the database restarts or is restored, which may undo writes.

  bool operator==(const Version&) const = default;
};

[[nodiscard]] Version read_version(Session& session);

}  // namespace ballast::store
