#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/base/date.h"
#include "core/store/database.h"

// The state of the servers' retraining schedules.
namespace ballast::store {

struct Retraining {
  std::string name;
  int months = 0;
  std::optional<std::int64_t> job;  ///< The last that it queued.
  std::string problem;              ///< Why it cannot queue the next.
  bool promoted_since = false;      ///< Whether a model has been promoted under the name since that job was queued.
};

/// Whether this is the first claim, by any server, to run `schedule` for the month that ends on `month`.
[[nodiscard]] bool claim_scheduled_run(Session& session, const std::string& schedule, Date month);

/// Records that a server has checked the entry. One without a job keeps the job that it had.
void save_retraining(Session& session, const Retraining& entry);

/// In order of name. An entry that no server has checked in the week before the last import has left the schedule.
[[nodiscard]] std::vector<Retraining> list_retraining(Session& session);

}  // namespace ballast::store
