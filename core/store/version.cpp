#include "core/store/version.h"

#include "core/store/session.h"

namespace ballast::store {

// A restart changes the server's start time, and a restore gives the table a new object id.
Version read_version(Session& session) {
  const pqxx::result rows = session(
      "SELECT (SELECT coalesce(max(id), 0) FROM revisions), (SELECT coalesce(max(id), 0) FROM promotions), "
      "(extract(epoch FROM pg_postmaster_start_time()) * 1e6)::bigint + 'revisions'::regclass::oid::bigint");
  return {rows[0][0].as<std::int64_t>(), rows[0][1].as<std::int64_t>(), rows[0][2].as<std::int64_t>()};
}

}  // namespace ballast::store
