#include "core/store/session.h"

#include <format>
#include <map>

#include "core/base/text.h"

namespace ballast::store {

pqxx::connection connect(const std::string& url) {
  std::map<std::string, std::string> options = {
      {"connect_timeout", "3"}, {"keepalives_idle", "5"}, {"keepalives_interval", "1"}, {"tcp_user_timeout", "10000"}};
  std::erase_if(options, [&](const auto& option) { return url.find(option.first) != std::string::npos; });
  return pqxx::connection(url, options);
}

pqxx::result Session::run(const std::string& sql, const pqxx::params& parameters) {
  auto found = statements_.find(sql);
  if (found == statements_.end()) {
    const std::string name = std::format("s{}", statements_.size());
    transaction_.conn().prepare(name, sql);
    found = statements_.emplace(sql, name).first;
  }
  return transaction_.exec(pqxx::prepped(found->second), parameters);
}

void Session::lock(const std::string& space, const std::string& key) {
  (*this)("SELECT pg_advisory_xact_lock($1)", static_cast<std::int64_t>(checksum("ballast/" + space + "/" + key)));
}

}  // namespace ballast::store
