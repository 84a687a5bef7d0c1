#include "core/service/tokens.h"

#include <array>

#include <openssl/sha.h>

#include "core/base/system.h"
#include "core/base/text.h"
#include "core/service/idempotency.h"

namespace ballast::service {

std::string token_digest(std::string_view secret) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(secret.data()), secret.size(), digest.data());
  return {digest.begin(), digest.end()};
}

CreatedToken create_token(const Context& context, const store::Call& call, const std::string& name, store::Role role) {
  check_name("name", name);
  const std::string secret = "ballast_" + random_hex(32);
  std::optional<store::Token> created;
  EncodedReply reply = write_once(context, call, [&](store::Session& session) {
    created = store::add_token(session, {.name = name, .role = role, .caller = call.caller}, token_digest(secret));
    return *created;
  });
  // If the connection was lost after the token was made, the reply may be that of a retry which ran meanwhile.
  const bool is_first = created && reply == context.replies.encode(*created);
  return {std::move(reply), is_first ? std::optional(secret) : std::nullopt};
}

void register_token(store::Database& database, const store::Token& token, std::string_view secret) {
  database.transaction([&](store::Session& session) { store::add_token(session, token, token_digest(secret)); });
}

EncodedReply revoke_token(const Context& context, const store::Call& call, std::int64_t id) {
  return write_once(context, call,
                    [&](store::Session& session) { return store::revoke_token(session, id, call.caller); });
}

std::vector<store::Token> list_tokens(const Context& context, const store::Page& page) {
  return context.database.autocommit([&](store::Session& session) { return store::list_tokens(session, page); });
}

}  // namespace ballast::service
