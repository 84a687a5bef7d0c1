#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/service/context.h"
#include "core/store/requests.h"
#include "core/store/tokens.h"

namespace ballast::service {

/// The SHA-256 digest under which a token is stored. A token is long and random, so a slow hash would add nothing.
[[nodiscard]] std::string token_digest(std::string_view secret);

struct CreatedToken {
  EncodedReply reply;
  std::optional<std::string> secret;  ///< It is never stored, so a retry does not get it.
};

[[nodiscard]] CreatedToken create_token(const Context& context, const store::Call& call, const std::string& name,
                                        store::Role role);

/// Stores a token whose secret was made elsewhere. If that secret is stored already, its token stays as it is, even if
/// it has been revoked.
void register_token(store::Database& database, const store::Token& token, std::string_view secret);

/// Throws NotFound, or Refused if no token that can operate would be left.
[[nodiscard]] EncodedReply revoke_token(const Context& context, const store::Call& call, std::int64_t id);

[[nodiscard]] std::vector<store::Token> list_tokens(const Context& context, const store::Page& page);

}  // namespace ballast::service
