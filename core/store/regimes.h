#pragma once

#include <cstdint>
#include <span>
#include <string>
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

struct SeriesName {
  std::int64_t id;
  std::string name;
};

/// Every series that had been stored by that revision, under the name that it had then. It reads no prices.
[[nodiscard]] std::vector<SeriesName> series_as_of(Session& session, std::int64_t revision);

/// Whether the stored regimes are that model's, from that revision or a later one.
[[nodiscard]] bool has_regimes(Session& session, std::int64_t model, std::int64_t revision);

/// In a transaction: replaces the stored regimes.
void save_regimes(Session& session, std::int64_t model, std::int64_t revision, std::span<const RegimeRow> rows);

}  // namespace ballast::store
