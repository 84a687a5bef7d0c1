#pragma once

#include <string>

#include "core/service/context.h"

namespace ballast::service {

struct Snapshot;

/// Retrain the model called `name` whenever the prices complete a month whose number is a multiple of `months`.
struct Retraining {
  std::string name;
  int months;
};

/// Queues the training that is due, unless some server has already. It repeats the request of the model that serves
/// under the name, if there is one, on the new prices. The result is promoted if it passes the gate.
void queue_due_retraining(const Context& context, const Retraining& retraining, const Snapshot& snapshot);

}  // namespace ballast::service
