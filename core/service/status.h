#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/service/context.h"
#include "core/service/schedule.h"
#include "core/store/overview.h"

namespace ballast::service {

struct PriceStatus {
  std::int64_t revision = 0;
  int series = 0;
  std::optional<Date> last_date;
  int quarantined_assets = 0;
  std::vector<std::string> quarantined_in_use;
  std::vector<std::string> stale_in_use;
};

struct ServingModel {
  std::string name;
  std::int64_t id;
  Date last_seen;
};

/// The figures behind the metrics and alerts. The ServiceStatus message documents them.
struct Status {
  PriceStatus prices;
  std::vector<ServingModel> models;
  store::Overview overview;
  std::vector<RetrainingStatus> retraining;
};

[[nodiscard]] Status get_status(const Context& context);

}  // namespace ballast::service
