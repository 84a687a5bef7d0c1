#pragma once

#include <string>
#include <string_view>

#include "core/store/tokens.h"

namespace ballast::server {

/// SHA-256. A token is long and random, so a slow hash would add nothing.
[[nodiscard]] std::string token_digest(std::string_view secret);

/// The name of the caller whose `authorization` metadata this is. Throws Unauthenticated, or Forbidden if its role may
/// not call `method`. Every call asks the database, so that a revocation holds at once on every server.
[[nodiscard]] std::string authorise(store::Database& database, std::string_view authorization, std::string_view method);

/// Stores the token in `file`, if one is named, as an operator's. Throws Refused if nobody could then operate.
void admit_administrator(store::Database& database, const std::string& file, const std::string& name);

}  // namespace ballast::server
