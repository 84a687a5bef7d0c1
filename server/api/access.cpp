#include "server/api/access.h"

#include <algorithm>
#include <array>

#include "core/base/errors.h"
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

std::string_view bearer_token(const Metadata& metadata) {
  constexpr std::string_view kScheme = "bearer ";
  const std::string_view authorization = value_of(metadata, "authorization");
  if (lowercase(authorization.substr(0, kScheme.size())) != kScheme)
    throw Unauthenticated("NO_TOKEN", "the call has no token; send the metadata `authorization: Bearer TOKEN`");
  return trim(authorization.substr(kScheme.size()));
}

store::Token authenticate(const Backend& backend, const Metadata& metadata) {
  if (backend.database_monitor.hanging())
    throw Unavailable("DATABASE_UNAVAILABLE", "the database does not answer; retry with the same request_id");
  return backend.authenticator.authenticate(bearer_token(metadata));
}

}  // namespace

std::string_view value_of(const Metadata& metadata, const char* key) {
  const auto found = metadata.find(key);
  return found == metadata.end() ? "" : std::string_view(found->second.data(), found->second.size());
}

std::string authorise(const Backend& backend, const Metadata& metadata, std::string_view method) {
  store::Token token = authenticate(backend, metadata);
  service::require_role(token, role_for(method), method);
  return std::move(token.name);
}

void require_known_caller(const Backend& backend, const Metadata& metadata) {
  if (!backend.authenticator.was_valid(bearer_token(metadata))) std::ignore = authenticate(backend, metadata);
}

}  // namespace ballast::server
