#pragma once

#include <string>

#include "ballast/v1/allocation_service.pb.h"
#include "core/store/decisions.h"
#include "server/api/service.h"

namespace ballast::server {

/// Decides and, unless it is a preview, stores the decision before returning it.
[[nodiscard]] v1::RebalanceResponse decide_and_record(const Backend& backend, v1::RebalanceRequest request,
                                                      const std::string& caller);

[[nodiscard]] v1::Decision to_message(const store::Decision& decision);

/// Decides again from what was stored, and compares.
[[nodiscard]] v1::ReplayDecisionResponse replay(const Backend& backend, const v1::Decision& decision);

}  // namespace ballast::server
