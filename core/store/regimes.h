#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/base/date.h"
#include "core/store/database.h"

// The market's regimes, month by month, for the dashboards.
namespace ballast::store {

struct RegimeRow {
  Date date;
  double stress;
  std::vector<double> latent;
};

/// Whether the stored regimes are that model's, from that revision or a later one.
[[nodiscard]] bool has_regimes(Session& session, std::int64_t model, std::int64_t revision);

/// In a transaction: replaces the stored regimes.
void save_regimes(Session& session, std::int64_t model, std::int64_t revision, std::span<const RegimeRow> rows);

}  // namespace ballast::store
