#pragma once

#include "ballast/v1/operations_service.pb.h"
#include "core/service/status.h"
#include "core/store/tokens.h"

namespace ballast::server {

/// Throws InvalidInput for an unset or unknown role.
[[nodiscard]] store::Role from_message(v1::Role role);

[[nodiscard]] v1::Token to_message(const store::Token& token);
[[nodiscard]] v1::ServiceStatus to_message(const service::Status& status);

}  // namespace ballast::server
