#pragma once

#include <string>
#include <vector>

#include "server/common/catalog.h"

namespace ballast::server {

/// Retrain the model called `name` whenever the prices complete a month whose number is a multiple of `months`.
struct Retraining {
  std::string name;
  int months;
};

/// Reads NAME:MONTHS[,NAME:MONTHS...].
[[nodiscard]] std::vector<Retraining> parse_schedule(const std::string& text);

/// Queues the training that is due, unless any server has already. It repeats the request of the model that serves
/// under the name, if there is one, on the new prices, and promotes the result if it passes the gate.
void fire(const Retraining& retraining, store::Database& database, const Snapshot& snapshot);

}  // namespace ballast::server
