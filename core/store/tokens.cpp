#include "core/store/tokens.h"

#include <array>

#include "core/base/errors.h"
#include "core/store/session.h"

namespace ballast::store {
namespace {

constexpr std::array kRoles = {"read", "allocate", "operate"};

template <class... Values>
std::vector<Token> select(Session& session, const char* condition, const Values&... values) {
  std::vector<Token> tokens;
  const std::string columns =
      "SELECT id, name, role, caller, extract(epoch FROM created_at), revoked_by FROM tokens WHERE ";
  for (const pqxx::row_ref row : session(columns + condition, values...)) {
    tokens.push_back({row[0].as<std::int64_t>(), row[1].as<std::string>(), enum_of<Role>(row[2], kRoles),
                      row[3].as<std::string>(), time_of(row[4]), std::string(row[5].view())});
  }
  return tokens;
}

}  // namespace

const char* to_string(Role role) {
  return kRoles.at(static_cast<std::size_t>(role));
}

Token add_token(Session& session, const Token& token, const std::string& digest) {
  session(
      "INSERT INTO tokens (digest, name, role, caller) SELECT $1, $2, $3, $4 "
      "WHERE NOT EXISTS (SELECT FROM tokens WHERE digest = $1) ON CONFLICT DO NOTHING",
      binary(digest), token.name, std::string(to_string(token.role)), token.caller);
  return select(session, "digest = $1", binary(digest)).at(0);
}

std::optional<Token> find_token(Session& session, const std::string& digest) {
  const std::vector<Token> found = select(session, "digest = $1 AND revoked_at IS NULL", binary(digest));
  return found.empty() ? std::nullopt : std::optional(found.front());
}

std::vector<Token> list_tokens(Session& session, const Page& page) {
  return select(session, "id < $1 ORDER BY id DESC LIMIT $2", page.before, page.size);
}

bool has_operator(Session& session) {
  return !select(session, "role = 'operate' AND revoked_at IS NULL LIMIT 1").empty();
}

Token revoke_token(Session& session, std::int64_t id, const std::string& caller) {
  session.lock("tokens");
  session("UPDATE tokens SET revoked_at = now(), revoked_by = $2 WHERE id = $1 AND revoked_at IS NULL", id, caller);
  const std::vector<Token> found = select(session, "id = $1", id);
  if (found.empty()) throw NotFound("UNKNOWN_TOKEN", "there is no token {}", id);
  if (!has_operator(session))
    throw Refused("LAST_OPERATOR", "token {} is the only one that can operate; create another first", id);
  return found.front();
}

}  // namespace ballast::store
