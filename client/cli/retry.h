#pragma once

#include <functional>
#include <string>

#include "client/cli/connection.h"

namespace ballast::cli {

/// Runs `attempt` on a new connection until the server answers, for about fifteen seconds. Every attempt must send
/// `request_id`, so that the server acts only once however many of them reach it. The id is empty for a call that
/// writes nothing. If the server stays away, the failure says how to carry on with the same id.
void with_retries(const GlobalOptions& globals, const std::string& request_id,
                  const std::function<void(const Connection&)>& attempt);

}  // namespace ballast::cli
