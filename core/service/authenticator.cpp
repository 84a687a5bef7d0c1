#include "core/service/authenticator.h"

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/service/tokens.h"

namespace ballast::service {

store::Token Authenticator::authenticate(std::string_view secret) {
  const std::string digest = token_digest(secret);
  std::optional<store::Token> token;
  try {
    token = database_.autocommit([&](store::Session& session) { return store::find_token(session, digest); });
  } catch (const Unavailable& error) {  // Its message names the database, which an unknown caller must not learn.
    throw Unavailable(error.reason(), "the database is away or busy; retry with the same request_id");
  }
  const std::scoped_lock lock(mutex_);
  if (!token) {
    valid_digests_.erase(digest);
    throw Unauthenticated("INVALID_TOKEN", "the token is unknown or has been revoked; ask an operator for one");
  }
  valid_digests_.insert(digest);
  return std::move(*token);
}

bool Authenticator::was_valid(std::string_view secret) const {
  const std::string digest = token_digest(secret);
  const std::scoped_lock lock(mutex_);
  return valid_digests_.contains(digest);
}

void require_role(const store::Token& token, store::Role needed, std::string_view action) {
  if (token.role >= needed) return;
  throw Forbidden("ROLE_TOO_LOW", "{} needs the role {}, and the token of {} has {}", action, to_string(needed),
                  quote(token.name), to_string(token.role))
      .with("role", to_string(needed));
}

}  // namespace ballast::service
