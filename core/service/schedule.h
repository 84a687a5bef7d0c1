#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/service/context.h"

namespace ballast::service {

struct Snapshot;

/// Retrain the model called `name` whenever the prices complete a month whose number is a multiple of `months`.
struct Retraining {
  std::string name;
  int months;
};

/// Throws InvalidInput if a name is given twice, or is neither an algorithm's nor one that a model serves under.
void check_schedule(const std::vector<Retraining>& schedule, const Snapshot& snapshot);

/// Queues the training that is due, unless some server has already. It repeats the request of the model that serves
/// under the name, if there is one, on the new prices. The result is promoted if it passes the gate.
///
/// Returns why it cannot, which is also stored for the status, or an empty text. It throws only Unavailable.
std::string queue_due_retraining(const Context& context, const Retraining& retraining, const Snapshot& snapshot);

/// The RetrainingStatus message documents each field.
struct RetrainingStatus {
  std::string name;
  int months;
  std::optional<std::int64_t> job_id;
  std::string problem;
};

/// The entries of every server's schedule.
[[nodiscard]] std::vector<RetrainingStatus> retraining_status(const Context& context, store::Session& session);

}  // namespace ballast::service
