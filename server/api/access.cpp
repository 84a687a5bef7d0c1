#include "server/api/access.h"

#include <algorithm>
#include <array>

#include <openssl/sha.h>

#include "core/base/errors.h"
#include "core/base/system.h"
#include "core/base/text.h"

namespace ballast::server {
namespace {

using store::Role;

/// A call that is not listed needs the highest role.
Role role_for(std::string_view method) {
  constexpr std::array kReading = {"GetBenchmarkAllocations",
                                   "GetDecision",
                                   "ListDecisions",
                                   "ReplayDecision",
                                   "GetPerformance",
                                   "GetRegimeHistory",
                                   "SimulateScenarios",
                                   "GetJob",
                                   "ListJobs",
                                   "WatchJob",
                                   "ListModels",
                                   "GetModel",
                                   "GetPrices",
                                   "ListAssets",
                                   "ListRevisions",
                                   "GetStatus"};
  if (method == "Rebalance" || method == "BatchRebalance") return Role::allocate;
  return std::ranges::find(kReading, method) != kReading.end() ? Role::read : Role::operate;
}

}  // namespace

std::string token_digest(std::string_view secret) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(secret.data()), secret.size(), digest.data());
  return {digest.begin(), digest.end()};
}

std::string authorise(store::Database& database, std::string_view authorization, std::string_view method) {
  constexpr std::string_view kScheme = "bearer ";
  if (lowercase(authorization.substr(0, kScheme.size())) != kScheme) {
    throw Unauthenticated("NO_TOKEN",
                          "the call has no token; send the metadata `authorization: Bearer TOKEN`, or give "
                          "the command line BALLAST_TOKEN or --token-file");
  }
  const std::string digest = token_digest(trim(authorization.substr(kScheme.size())));
  std::optional<store::Token> token;
  try {
    token = database.read([&](store::Session& session) { return store::find_token(session, digest); });
  } catch (const Unavailable& error) {  // its message names the database, which is not for a stranger to know
    throw Unavailable(error.reason(), "the database is away or busy; retry with the same request_id");
  }
  if (!token)
    throw Unauthenticated("INVALID_TOKEN", "the token is unknown or has been revoked; ask an operator for one");
  if (token->role < role_for(method)) {
    throw Forbidden("ROLE_TOO_LOW", "{} needs the role {}, and the token of {} has {}", method,
                    to_string(role_for(method)), quote(token->name), to_string(token->role));
  }
  return token->name;
}

void admit_administrator(store::Database& database, const std::string& file, const std::string& name) {
  check_name("--admin-name", name);
  const std::string digest =
      file.empty() ? "" : token_digest(read_secret("the file that --admin-token-file names", file));
  database.write([&](store::Session& session) {
    if (!digest.empty())
      store::add_token(session, {.name = name, .role = Role::operate, .caller = "--admin-token-file"}, digest);
    if (!store::has_operator(session)) {
      throw Refused("NO_TOKENS",
                    "every call needs a token and the database has none that can operate; put a new one "
                    "in a file, as by `openssl rand -hex 32`, and name it with --admin-token-file");
    }
  });
}

}  // namespace ballast::server
