#pragma once

#include <optional>
#include <vector>

#include "core/store/database.h"

namespace ballast::store {

/// Each role may do all that the one before it may.
enum class Role : std::uint8_t { read, allocate, operate };

[[nodiscard]] const char* to_string(Role role);

struct Token {
  std::int64_t id = 0;
  std::string name;
  Role role = Role::read;
  std::string caller;  ///< Who created it.
  Timestamp created;
  std::string revoked_by;  ///< Empty while it is valid.
};

/// Stores a token with this name, role and caller. One that has the digest already stays as it is, revoked or not.
Token add_token(Session& session, const Token& token, const std::string& digest);

/// The valid token with that digest.
[[nodiscard]] std::optional<Token> find_token(Session& session, const std::string& digest);

[[nodiscard]] std::vector<Token> list_tokens(Session& session, const Page& page);

/// Whether any valid token has the role operate.
[[nodiscard]] bool has_operator(Session& session);

/// In a transaction: revokes the token. Throws NotFound, or Refused if it would leave no token that can operate.
Token revoke_token(Session& session, std::int64_t id, const std::string& caller);

}  // namespace ballast::store
